package api

import "context"

// Reopens reports whether an index could be opened from its image, and the store, as they are now.
func (s *Service) Reopens(ctx context.Context, name string) bool {
	def, err := s.findIndex(name)
	if err != nil {
		return false
	}
	_, ok := s.reopen(ctx, def)
	return ok
}
