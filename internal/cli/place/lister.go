package place

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/internal/parallel"
	"github.com/hashloom/hashloom/internal/view"
	"github.com/hashloom/hashloom/placement"
)

// A Lister writes keys with their nodes, a line each.
type Lister struct {
	Table    *placement.Table
	Replicas int  // how many nodes; 0 means 1
	Slot     bool // whether the key's slot follows them
}

// A listing is the working memory of one goroutine.
type listing struct {
	in, out []byte
	nodes   []*placement.Node
}

func (l *Lister) appendLine(to *listing, key string) {
	out := append(to.out, key...)
	if l.Replicas <= 1 {
		out = append(append(out, '\t'), l.Table.Locate(key).Name...)
	} else {
		to.nodes = l.Table.Replicas(to.nodes[:0], key, l.Replicas)
		for _, node := range to.nodes {
			out = append(append(out, '\t'), node.Name...)
		}
	}
	if l.Slot {
		slot, _ := l.Table.Slot(key)
		out = strconv.AppendInt(append(out, '\t'), int64(slot), 10)
	}
	to.out = append(out, '\n')
}

func (l *Lister) writeLine(w *bufio.Writer, to *listing, key string) error {
	if err := checkOneLine(key); err != nil {
		return err
	}
	to.out = to.out[:0]
	l.appendLine(to, key)
	_, err := w.Write(to.out)
	return err
}

func checkOneLine(key string) error {
	if strings.Contains(key, "\n") {
		return fmt.Errorf("the key %.80q has a line break, which a line of output cannot hold", key)
	}
	return nil
}

// Keys lists the given keys.
func (l *Lister) Keys(w *bufio.Writer, keys []string) error {
	var scratch listing
	for _, key := range keys {
		if err := l.writeLine(w, &scratch, key); err != nil {
			return err
		}
	}
	return nil
}

// Lines lists the keys of a key file. It answers all that it has read before it
// waits for more, so it can sit in a pipe.
func (l *Lister) Lines(ctx context.Context, w *bufio.Writer, file *input.File) error {
	return parallel.Pipeline(ctx,
		func(job *listing) (err error) {
			job.in, err = file.AsList().Block(job.in)
			return err
		},
		func(job *listing) error {
			job.out = job.out[:0]
			for line := range bytes.Lines(job.in) {
				if key := input.Key(line); len(key) > 0 {
					l.appendLine(job, view.String(key))
				}
			}
			return nil
		},
		func(job *listing) error {
			w.Write(job.out)
			return w.Flush()
		})
}

func (l *Lister) rows(w *bufio.Writer, file *input.File, column input.Column) error {
	table, err := file.Table(column)
	if err != nil {
		return err
	}
	w.WriteString("key\tnode")
	for i := 1; i < len(l.Table.Replicas(nil, "", l.Replicas)); i++ {
		fmt.Fprintf(w, "\tnode%d", i+1)
	}
	if l.Slot {
		w.WriteString("\tslot")
	}
	w.WriteByte('\n')
	var scratch listing
	return table.Each(func() error {
		if err := l.writeLine(w, &scratch, table.Cell(keyColumn)); err != nil {
			return table.At(err)
		}
		return nil
	})
}
