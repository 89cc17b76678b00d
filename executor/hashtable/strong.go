//go:build !weakhash

package hashtable

const weakened = false
