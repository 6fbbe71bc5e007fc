package billing

import (
	"bytes"
	"context"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/store"
)

// maxProfile is many times the size of the whole built-in model.
const maxProfile = 1 << 20

func (b *Books) routes() []rest.Route {
	return []rest.Route{
		{Method: "GET", Pattern: "/cusp/ledger", Name: "Cusp.Ledger", Parameters: []string{"minutes"}, Handle: b.getLedger},
		{Method: "POST", Pattern: "/cusp/ledger/save", Name: "Cusp.SaveLedger", Handle: b.saveLedger},
		{Method: "GET", Pattern: "/cusp/model", Name: "Cusp.GetModel", Handle: b.getModel},
		{Method: "PUT", Pattern: "/cusp/model", Name: "Cusp.PutModel", MaxBody: maxProfile, Handle: b.putModel},
		{Method: "DELETE", Pattern: "/cusp/model", Name: "Cusp.ResetModel", Handle: b.resetModel},
	}
}

func (b *Books) getLedger(c *rest.Call) (rest.Response, error) {
	minutes, err := c.Count("minutes", 60)
	if err != nil {
		return rest.Response{}, err
	}
	// Saving comes second, so that it covers all that is shown.
	statement := b.Statement(minutes)
	if b.Save(c.Context) != nil {
		statement = b.Statement(minutes) // which now has the problem
	}
	return rest.Marshal(200, statement)
}

func (b *Books) saveLedger(c *rest.Call) (rest.Response, error) {
	if err := b.Save(c.Context); err != nil {
		return rest.Response{}, fault.New(503, "StorageFailed", "The ledger could not be stored: %v", err)
	}
	return rest.Empty(204), nil
}

func (b *Books) getModel(*rest.Call) (rest.Response, error) {
	return rest.JSON(200, b.service.Model().JSON()), nil
}

func (b *Books) putModel(c *rest.Call) (rest.Response, error) {
	if err := b.SetProfile(c.Context, c.Request.Body); err != nil {
		return rest.Response{}, err
	}
	return b.getModel(c)
}

func (b *Books) resetModel(c *rest.Call) (rest.Response, error) {
	return rest.Empty(204), b.SetProfile(c.Context, []byte("{}"))
}

// SetProfile lays a profile over the host's model, in place of any earlier one, and stores it.
// After an error the model is as it was.
func (b *Books) SetProfile(ctx context.Context, profile []byte) error {
	model, err := b.base.With(profile)
	if err != nil {
		return err
	}
	b.saving.Lock()
	defer b.saving.Unlock()
	if b.store != nil {
		change := store.PutSealed(stateBucket, profileKey, bytes.Clone(profile))
		if err := b.store.Apply(context.WithoutCancel(ctx), []store.Change{change}); err != nil {
			return fault.New(503, "StorageFailed", "The profile could not be stored, so it is not in use: %v", err)
		}
	}
	b.service.SetModel(model)
	return nil
}
