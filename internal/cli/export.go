package cli

import (
	"errors"

	"zfeed/internal/importer"
)

type exportCommand struct {
	Kind string `arg:"" optional:"" help:"A kind that import takes, to print as JSON Lines."`
	All  string `placeholder:"DIR" help:"Write every kind, as of one moment, into this folder."`
}

// Validate is called by kong once the flags are read.
func (c *exportCommand) Validate() error {
	if (c.Kind == "") == (c.All == "") {
		return errors.New("expected KIND, or --all DIR")
	}
	return nil
}

func (c *exportCommand) Run(in *invocation) error {
	db, err := in.openExistingStore()
	if err != nil {
		return err
	}
	defer db.Close()
	if c.All != "" {
		return importer.ExportAll(in.ctx, db, c.All)
	}
	return importer.Export(in.ctx, db, c.Kind, in.stdout)
}
