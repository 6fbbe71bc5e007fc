package rest

// Routes returns every route that was added.
func (r *Router) Routes() []*Route { return r.root.appendRoutes(nil) }

func (n *node) appendRoutes(routes []*Route) []*Route {
	routes = append(routes, n.routes...)
	for _, child := range n.fixed {
		routes = child.appendRoutes(routes)
	}
	if n.parameter != nil {
		routes = n.parameter.appendRoutes(routes)
	}
	return routes
}
