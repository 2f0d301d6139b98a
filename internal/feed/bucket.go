package feed

// Bucket names the group that caches keep a record in: its key less the last
// two bytes. Records made together have keys that count up, so a page finds
// them in a bucket or two, and buckets of old records can be evicted.
func (r Ref) Bucket() Ref {
	if r.Kind != KindCheckIns { // each is a Redis bitmap of its own
		r.Key = r.Key[:max(0, len(r.Key)-2)]
	}
	return r
}

// GroupByBucket returns the buckets of refs, and for each the indexes of its refs.
func GroupByBucket(refs []Ref) (buckets []Ref, indexes [][]int) {
	numbers := make(map[Ref]int, 8)
	for i, ref := range refs {
		bucket := ref.Bucket()
		b, known := numbers[bucket]
		if !known {
			b, numbers[bucket] = len(buckets), len(buckets)
			buckets, indexes = append(buckets, bucket), append(indexes, make([]int, 0, min(len(refs), 8)))
		}
		indexes[b] = append(indexes[b], i)
	}
	return buckets, indexes
}
