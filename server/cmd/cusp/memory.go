package main

import (
	"fmt"

	"github.com/cuspsearch/cusp/server/memory"
)

type memoryFlags struct {
	MemoryLimit *uint32 `env:"CUSP_MEMORY_LIMIT" placeholder:"MB" help:"Memory that the server may use. Writes get a 507 once the data takes half of it. Default: three quarters of the machine's or the container's."`
}

func (f memoryFlags) memoryLimit() (*memory.Limit, error) {
	if f.MemoryLimit == nil {
		return memory.New(memory.Default()), nil
	}
	bytes := int64(*f.MemoryLimit) << 20
	if bytes < memory.Least {
		return nil, fmt.Errorf("--memory-limit is in MB and must be at least %d, not %d", memory.Least>>20, *f.MemoryLimit)
	}
	return memory.New(bytes), nil
}
