package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/cuspsearch/cusp/engine/cost"
)

// modelFlags is part of each command that prices something.
type modelFlags struct {
	Prices  string `type:"path" placeholder:"FILE" help:"JSON file of prices or limits that override the built-in ones."`
	Profile string `env:"CUSP_PROFILE" type:"path" placeholder:"FILE" help:"Cost profile, such as calibrated coefficients. It has the format of --prices, and is laid over it."`
	Region  string `placeholder:"NAME" help:"Region whose prices apply. Default: eastus."`
}

func (f modelFlags) model() (*cost.Model, error) {
	model := cost.DefaultModel()
	for _, path := range slices.DeleteFunc([]string{f.Prices, f.Profile}, func(path string) bool { return path == "" }) {
		file, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if model, err = model.With(file); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	if f.Region == "" {
		return model, nil
	}
	return model.InRegion(f.Region)
}

// profile returns the flags as one profile for an engine, or nil if none was given.
func (f modelFlags) profile() ([]byte, error) {
	if f == (modelFlags{}) {
		return nil, nil
	}
	model, err := f.model()
	if err != nil {
		return nil, err
	}
	return model.JSON(), nil
}
