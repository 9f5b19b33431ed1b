package store

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A block holds the durations of 256 of a part's results. Its key is the part's seq and then 16 bits of its own number.
const (
	blockSize = 256
	blockBits = 16
)

// A Cell is one result: its part's seq, and its position there.
type Cell struct {
	Part     int64
	Position int
}

func (c Cell) block() int64 { return c.Part<<blockBits | int64(c.Position/blockSize) }

// encodeBlock writes a unit and each duration in it, as varints. Most reports have only milliseconds.
func encodeBlock(micros []int64) []byte {
	unit := int64(1000)
	if slices.ContainsFunc(micros, func(d int64) bool { return d%unit != 0 }) {
		unit = 1
	}
	data := binary.AppendUvarint(make([]byte, 0, 3*len(micros)), uint64(unit))
	for _, d := range micros {
		data = binary.AppendUvarint(data, uint64(d/unit))
	}
	return data
}

func decodeBlock(data []byte) ([]int64, error) {
	in, micros := varints{data: data}, make([]int64, 0, blockSize)
	for unit := in.next(); len(in.data) > 0 && !in.damaged; {
		micros = append(micros, int64(in.next())*int64(unit))
	}
	if in.damaged {
		return nil, errDamaged
	}
	return micros, nil
}

func (w Writer) addDurations(ctx context.Context, part int64, blocks [][]byte) error {
	const perStatement = 64
	key := Cell{Part: part}.block()
	for some := range slices.Chunk(blocks, perStatement) {
		rows, args := make([]string, len(some)), make([]any, 0, 2*len(some))
		for i, block := range some {
			rows[i], args, key = fmt.Sprintf("($%d, $%d)", 2*i+1, 2*i+2), append(args, key, block), key+1
		}
		if _, err := w.exec(ctx, "INSERT INTO durations (block, data) VALUES "+strings.Join(rows, ", "), args...); err != nil {
			return err
		}
	}
	return nil
}

// Durations returns the microseconds of each cell.
func (r Reader) Durations(ctx context.Context, cells []Cell) ([]int64, error) {
	wanted, keys := map[int64][]int{}, []string{"-1"}
	for i, c := range cells {
		if wanted[c.block()] == nil {
			keys = append(keys, strconv.FormatInt(c.block(), 10))
		}
		wanted[c.block()] = append(wanted[c.block()], i)
	}
	var key int64
	var data []byte
	micros := make([]int64, len(cells))
	err := r.each(ctx, "SELECT block, data FROM durations WHERE block IN ("+strings.Join(keys, ",")+")", nil, []any{&key, &data}, func() error {
		block, err := decodeBlock(data)
		for _, i := range wanted[key] {
			if cells[i].Position%blockSize >= len(block) {
				return errDamaged
			}
			micros[i] = block[cells[i].Position%blockSize]
		}
		delete(wanted, key)
		return err
	})
	if err == nil && len(wanted) > 0 {
		err = errPruned
	}
	return micros, err
}
