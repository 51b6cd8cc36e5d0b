// Package jump is jump consistent hashing (Lamping and Veach, 2014), in integers.
package jump

// Bucket returns the bucket of a hash, from 0 up to buckets. When one more bucket
// is added, a hash either keeps its own or takes the new one.
func Bucket(hash uint64, buckets int) int {
	var bucket uint64
	for {
		hash = hash*2862933555777941757 + 1
		// The next bucket is (bucket+1) * 2^31 / divisor. The last step needs no division.
		next, divisor := (bucket+1)<<31, hash>>33+1
		if next >= uint64(buckets)*divisor {
			return int(bucket)
		}
		bucket = next / divisor
	}
}
