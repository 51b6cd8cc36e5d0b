package place

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/placement"
)

// A Lister is the part of a locate command that does not depend on where the table
// comes from: it writes keys with their nodes, a line each.
type Lister struct {
	keys, output string
	column       columnFlag
	replicas     int
	slot         bool
	table        *placement.Table
}

// Register adds the flags.
func (l *Lister) Register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&l.keys, "keys", "", "read the keys from `FILE`")
	l.column.register(cmd)
	replicasFlag(cmd, &l.replicas, "print the first `N` nodes for each key, the owner first")
	cmd.Flags().BoolVar(&l.slot, "slot", false, "print the key's slot after its nodes")
	command.OutputFlag(cmd, &l.output)
}

// Run lists the given keys, or else those of a file. Inputs are the other files
// that the command reads.
func (l *Lister) Run(ctx context.Context, keys []string, load func() (*placement.Table, error), inputs ...string) (err error) {
	if keys, l.keys, err = command.KeySource(keys, l.keys); err != nil {
		return err
	}
	if err := cmp.Or(checkReplicas(l.replicas), command.CheckFiles(append(inputs, l.keys), l.output)); err != nil {
		return err
	}
	if l.table, err = load(); err != nil {
		return err
	}
	if _, hasSlots := l.table.Slot(""); l.slot && !hasSlots {
		return command.Usagef("--slot: %s has no slots", l.table.Config().Algorithm)
	}
	return command.Write(l.output, func(w *bufio.Writer) error {
		if len(keys) > 0 {
			return l.given(w, keys)
		}
		return input.With(l.keys, func(file *input.File) error {
			if l.column.isTable(file) {
				return l.rows(w, file)
			}
			return command.AnswerKeys(ctx, w, file, l.appendLines)
		})
	})
}

// A listing is the working memory of one goroutine.
type listing struct {
	out   []byte
	nodes []*placement.Node
}

func (l *Lister) appendLine(to *listing, key string) {
	out := append(to.out, key...)
	if l.replicas <= 1 {
		out = append(append(out, '\t'), l.table.Locate(key).Name...)
	} else {
		to.nodes = l.table.Replicas(to.nodes[:0], key, l.replicas)
		for _, node := range to.nodes {
			out = append(append(out, '\t'), node.Name...)
		}
	}
	if l.slot {
		slot, _ := l.table.Slot(key)
		out = strconv.AppendInt(append(out, '\t'), int64(slot), 10)
	}
	to.out = append(out, '\n')
}

func (l *Lister) writeLine(w *bufio.Writer, to *listing, key string) error {
	if err := command.CheckOneLine(key); err != nil {
		return err
	}
	to.out = to.out[:0]
	l.appendLine(to, key)
	_, err := w.Write(to.out)
	return err
}

func (l *Lister) given(w *bufio.Writer, keys []string) error {
	var scratch listing
	for _, key := range keys {
		if err := l.writeLine(w, &scratch, key); err != nil {
			return err
		}
	}
	return nil
}

func (l *Lister) appendLines(out, block []byte) []byte {
	to := listing{out: out}
	for key := range command.Keys(block) {
		l.appendLine(&to, key)
	}
	return to.out
}

func (l *Lister) rows(w *bufio.Writer, file *input.File) error {
	table, err := file.Table(l.column.wanted())
	if err != nil {
		return err
	}
	w.WriteString("key\tnode")
	for i := 1; i < len(l.table.Replicas(nil, "", l.replicas)); i++ {
		fmt.Fprintf(w, "\tnode%d", i+1)
	}
	if l.slot {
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
