package importer

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"time"

	"zfeed/internal/feed"
	"zfeed/internal/ledger"
	"zfeed/internal/store"
)

const settingsFile = "settings.json"

// exportedSettings is the content of settingsFile. A limit of 0 is none.
type exportedSettings struct {
	HistoryLimit            uint32  `json:"historyLimit"`
	HistoryRetentionSeconds float64 `json:"historyRetentionSeconds"`
	NotificationLimit       uint32  `json:"notificationLimit"`
	VoteWeight              uint32  `json:"voteWeight"`
}

func exportSettings(snapshot *store.Snapshot, out io.Writer) error {
	s, err := snapshot.Settings()
	if err != nil {
		return err
	}
	exported := exportedSettings{uint32(s.HistoryLimit), s.HistoryRetention.Seconds(), uint32(s.NotificationLimit), uint32(s.VoteWeight)}
	return json.MarshalEncode(jsontext.NewEncoder(out), exported)
}

func readSettings(path string) (feed.Settings, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return feed.Settings{}, notAnExport(err)
	}
	s := exportedSettings{VoteWeight: uint32(feed.DefaultSettings.VoteWeight)}
	err = json.Unmarshal(text, &s, json.RejectUnknownMembers(true))
	retention := s.HistoryRetentionSeconds * float64(time.Second)
	if err == nil && (s.VoteWeight > feed.MaxVoteWeight || retention < 0 || retention >= math.MaxInt64) {
		err = errors.New("a setting is out of range")
	}
	if err != nil {
		return feed.Settings{}, fmt.Errorf("%s: %w", path, err)
	}
	return feed.Settings{
		HistoryLimit: int(s.HistoryLimit), NotificationLimit: int(s.NotificationLimit),
		HistoryRetention: time.Duration(retention), VoteWeight: int(s.VoteWeight),
	}, nil
}

// planSettings decides what an export does to the stored settings. It never lowers a limit
// on a database that has users, since that would delete their records. Flags overrule it.
func (im *importer) planSettings(ctx context.Context, dir string) error {
	stored, err := im.db.Settings(ctx)
	if err != nil {
		return err
	}
	configure := func(tx *store.Tx, settings feed.Settings) {
		if im.GivenSettings != nil {
			settings = im.GivenSettings(settings)
		}
		ledger.Configure(tx, settings)
	}
	if im.rules.isFormat1 { // which did not record its limits
		im.settingsBefore = func(tx *store.Tx) { configure(tx, feed.Settings{VoteWeight: stored.VoteWeight}) }
		im.settingsAfter = func(tx *store.Tx) { configure(tx, ledger.FitSettings(tx, stored)) }
		return nil
	}
	exported, err := readSettings(filepath.Join(dir, settingsFile))
	im.settingsBefore = func(tx *store.Tx) {
		settings := exported
		if len(tx.Keys(feed.KindUser, "", 1)) > 0 {
			settings.HistoryLimit = higherLimit(settings.HistoryLimit, stored.HistoryLimit)
			settings.NotificationLimit = higherLimit(settings.NotificationLimit, stored.NotificationLimit)
			settings.HistoryRetention = higherLimit(settings.HistoryRetention, stored.HistoryRetention)
		}
		configure(tx, settings)
	}
	return err
}

func higherLimit[T int | time.Duration](a, b T) T {
	if a == 0 || b == 0 {
		return 0
	}
	return max(a, b)
}

// applySettings makes a change to the settings, if there is one, and does every job that is stored.
func (im *importer) applySettings(ctx context.Context, change func(*store.Tx)) error {
	if change != nil {
		err := im.db.Write(ctx, func(tx *store.Tx) error {
			change(tx)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return ledger.FinishJobs(ctx, im.db)
}
