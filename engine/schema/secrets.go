package schema

import "strings"

// A client sends one of these in place of a secret to keep the stored one.
const (
	redacted  = "<redacted>"
	unchanged = "<unchanged>"
)

// hidden returns what an echo shows of a member of the object named parent. It goes by names
// alone, so that it covers the parameters of vectorizers that it has not heard of.
func hidden(parent, name string, value *node) *node {
	if !value.is('"') || value.text == "" {
		return value
	}
	name = strings.ToLower(name)
	switch {
	case name == "applicationsecret":
		return nil
	case strings.EqualFold(parent, "httpHeaders"), strings.HasSuffix(name, "connectionstring"),
		strings.HasSuffix(name, "key"), strings.HasSuffix(name, "secret"), strings.HasSuffix(name, "password"):
		return newString(redacted)
	case strings.HasSuffix(name, "uri"):
		return newString(hideCredentials(value.text))
	}
	return value
}

// hideCredentials redacts the parts of a URI that can hold a key, such as an Azure Function's ?code=.
func hideCredentials(uri string) string {
	address, query, hasQuery := strings.Cut(uri, "?")
	if scheme, rest, ok := strings.Cut(address, "://"); ok {
		authority, _, _ := strings.Cut(rest, "/")
		if at := strings.LastIndexByte(authority, '@'); at >= 0 {
			address = scheme + "://" + redacted + rest[at:]
		}
	}
	if !hasQuery {
		return address
	}
	parameters := strings.Split(query, "&")
	for i, parameter := range parameters {
		switch name, _, hasValue := strings.Cut(parameter, "="); {
		case !hasValue:
			parameters[i] = redacted
		case name != "api-version":
			parameters[i] = name + "=" + redacted
		}
	}
	return address + "?" + strings.Join(parameters, "&")
}

// Redacted returns a definition of any kind as it is, but for its secrets. It need not be one that Parse accepts.
func Redacted(definition []byte) ([]byte, error) {
	root, err := parseTree(definition)
	if err != nil {
		return nil, err
	}
	redact(root)
	return root.appendJSON(nil), nil
}

func redact(root *node) { redactUnder("", root) }

func redactUnder(parent string, n *node) {
	if n == nil {
		return
	}
	for i, item := range n.items {
		name := parent
		if n.kind == '{' {
			name = n.names[i]
			n.items[i] = hidden(parent, name, item)
		}
		redactUnder(name, item)
	}
}

// keepSecrets puts back into next the secrets of stored that it holds only in redacted form.
// A secret does not follow its object to a new address: whoever may edit a definition could
// otherwise have the secret sent to them.
func keepSecrets(next, stored *node, parent string, moved bool) error {
	if next == nil || stored == nil {
		return nil
	}
	moved = moved || addressChanged(next, stored)
	counterpart := counterparts(next, stored)
	for i, item := range next.items {
		name, old := parent, counterpart(i)
		if next.kind == '{' {
			name = next.names[i]
			if shown := hidden(parent, name, old); !shown.equal(old) {
				keep := item.equal(shown) || item.equal(newString(redacted)) || item.equal(newString(unchanged))
				if keep && moved || !keep && item.is('"') && strings.Contains(item.text, redacted) {
					return notAllowed("SecretRequired", "The address in '%s' has changed, so '%s' must be given again in full.", parent, name)
				}
				if keep {
					next.items[i] = old
				}
			}
		}
		if err := keepSecrets(item, old, name, moved); err != nil {
			return err
		}
	}
	return nil
}

// counterparts returns a function that finds in stored what stands at a given place in next:
// the member of the same name, or the item with the same "name".
func counterparts(next, stored *node) func(i int) *node {
	label := func(n *node, i int) string {
		if n.kind == '{' {
			return strings.ToLower(n.names[i])
		}
		return n.items[i].str("name")
	}
	byLabel := make(map[string]*node, len(stored.items))
	for i, item := range stored.items {
		byLabel[label(stored, i)] = item
	}
	return func(i int) *node { return byLabel[label(next, i)] }
}

func addressChanged(next, stored *node) bool {
	for _, name := range [...]string{"uri", "resourceUri", "keyVaultUri", "subdomainUrl"} {
		now, _, _ := strings.Cut(hideCredentials(next.str(name)), "?")
		before, _, _ := strings.Cut(hideCredentials(stored.str(name)), "?")
		if now != before && now != redacted && now != unchanged {
			return true
		}
	}
	return false
}
