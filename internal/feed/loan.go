package feed

import "sync"

// recordsPerLoan is a usual page, with some to spare.
const recordsPerLoan = 32

// A Loan is the memory of records that are decoded for one operation. The next operation finds it still in
// the processor's cache, where new memory would not be. Without a Loan, or if it is never returned, records last as usual.
type Loan struct {
	borrowed []returnable
}

type returnable interface{ giveBack() }

// Return ends the life of every record that was decoded under the loan.
func (l *Loan) Return() {
	for _, block := range l.borrowed {
		block.giveBack()
	}
	l.borrowed = nil
}

type block[T any] struct {
	records [recordsPerLoan]T
	used    int
	pool    *sync.Pool
}

func (b *block[T]) giveBack() {
	clear(b.records[:b.used])
	b.pool.Put(b)
}

// blanksOf returns the allocator of a kind's records.
func blanksOf[T any]() func(count int, loan *Loan) (at func(int) Record) {
	pool := new(sync.Pool)
	pool.New = func() any { return &block[T]{pool: pool} }
	return func(count int, loan *Loan) func(int) Record {
		var all []T
		if loan == nil || count > recordsPerLoan || count < recordsPerLoan/4 { // a few would hold a whole block
			all = make([]T, count)
		} else {
			borrowed := pool.Get().(*block[T])
			borrowed.used, all = count, borrowed.records[:count]
			loan.borrowed = append(loan.borrowed, borrowed)
		}
		return func(i int) Record { return any(&all[i]).(Record) }
	}
}
