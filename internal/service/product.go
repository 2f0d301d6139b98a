package service

import (
	"cmp"
	"context"

	"zfeed/internal/feed"
	"zfeed/internal/ledger"
	"zfeed/internal/store"
)

// SaveProduct creates a product, or renames and reprices one, which keeps its votes.
func (s *Session) SaveProduct(ctx context.Context, key, name string, price Clearable) (*feed.Product, error) {
	return writing(ctx, s.writeAsAdmin, func(tx *store.Tx) (*feed.Product, error) {
		limits := s.service.Limits()
		if err := limits.CheckKey("key", key); err != nil {
			return nil, err
		}
		product := cmp.Or(store.Get[feed.Product](tx, key), &feed.Product{Key: key})
		product.Name = name
		price.applyTo(&product.Price)
		ledger.Save(tx, product)
		return product, limits.Check(product)
	})
}

// DeleteProduct removes a product with its votes.
func (s *Session) DeleteProduct(ctx context.Context, id feed.Ref) error {
	return s.writeAsAdmin(ctx, func(tx *store.Tx) error {
		product, err := find[*feed.Product](s, tx, id, "product")
		if err == nil {
			ledger.DeleteProduct(tx, product)
		}
		return err
	})
}
