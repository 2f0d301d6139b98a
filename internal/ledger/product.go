package ledger

import (
	"zfeed/internal/feed"
	"zfeed/internal/store"
)

// DeleteProduct removes a product with its votes.
func DeleteProduct(tx *store.Tx, product *feed.Product) { remove(tx, feed.KindProduct, product.Key) }
