package placement

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/hashloom/hashloom/internal/atomicfile"
)

// catalogFormat is the version of the JSON that docs/catalog.md specifies.
const catalogFormat = 1

type catalogJSON struct {
	Format  int                  `json:"format"`
	Version uint64               `json:"version"`
	Tables  map[string]tableJSON `json:"tables"`
}

type tableJSON struct {
	Config
	Nodes []Node `json:"nodes"`
}

type nodeJSON struct {
	Name    string            `json:"name"`
	Weight  *int              `json:"weight"`
	Zone    string            `json:"zone,omitempty"`
	Addr    string            `json:"addr,omitempty"`
	Labels  map[string]string `json:"labels,omitempty"`
	Drained bool              `json:"drained,omitempty"`
}

// MarshalJSON writes the weight out, since in JSON an explicit 0 means drained.
func (n Node) MarshalJSON() ([]byte, error) {
	n = n.normalized()
	return json.Marshal(nodeJSON{n.Name, &n.Weight, n.Zone, n.Addr, n.Labels, n.Drained})
}

// UnmarshalJSON takes a missing weight as 1 and an explicit 0 as drained.
func (n *Node) UnmarshalJSON(data []byte) error {
	var stored nodeJSON
	if err := decodeStrictly(data, &stored); err != nil {
		return err
	}
	if stored.Weight == nil {
		stored.Weight = new(1)
	}
	drained := stored.Drained || *stored.Weight == 0
	*n = Node{stored.Name, *stored.Weight, stored.Zone, stored.Addr, stored.Labels, drained}.normalized()
	return nil
}

// decodeStrictly refuses unknown fields: one that is skipped might move keys.
func decodeStrictly[T any](data []byte, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// MarshalJSON writes the version and each table's nodes and parameters, from
// which every release builds the same table.
func (c *Catalog) MarshalJSON() ([]byte, error) {
	s := c.Snapshot()
	stored := catalogJSON{catalogFormat, s.version, map[string]tableJSON{}}
	for name, table := range s.tables {
		stored.Tables[name] = tableJSON{table.config, table.nodes}
	}
	return json.Marshal(stored)
}

// UnmarshalJSON builds the tables and passes them to [Catalog.Swap]. After an
// error the catalog is unchanged. Names with the same definition share a table.
func (c *Catalog) UnmarshalJSON(data []byte) error {
	var header struct{ Format *int }
	switch err := json.Unmarshal(data, &header); {
	case err != nil:
		return fmt.Errorf("reading a catalog: %w", err)
	case header.Format == nil:
		return errors.New(`not a catalog: there is no "format"`)
	case *header.Format != catalogFormat:
		return fmt.Errorf("the catalog has format %d, and this release reads format %d", *header.Format, catalogFormat)
	}
	var stored catalogJSON
	if err := decodeStrictly(data, &stored); err != nil {
		return fmt.Errorf("reading a catalog: %w", err)
	}

	tables, built := map[string]*Table{}, map[string]*Table{}
	for name, definition := range stored.Tables {
		text, err := json.Marshal(definition)
		if err == nil && built[string(text)] == nil {
			built[string(text)], err = New(definition.Nodes, definition.Config)
		}
		if err != nil {
			return fmt.Errorf("%w, in table %q", err, name)
		}
		tables[name] = built[string(text)]
	}
	return c.Swap(stored.Version, tables)
}

// Save writes the catalog to a file as JSON. The file is synced, and replaced
// whole or not at all.
func (c *Catalog) Save(path string) error {
	data, err := json.MarshalIndent(c, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.WriteFile(path, append(data, '\n'))
}

// Load is [Catalog.UnmarshalJSON] for a file.
func (c *Catalog) Load(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := c.UnmarshalJSON(data); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
