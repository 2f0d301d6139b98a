package ledger

import (
	"strings"

	"zfeed/internal/feed"
	"zfeed/internal/store"
)

// NewReport builds a report of an item as it is now. A post's excerpt runs on from its title into its content.
func NewReport(tx *store.Tx, subject feed.Moderated, reporter, reason string) *feed.Report {
	report := feed.NewReport(subject, reporter, reason, tx.Now())
	if id := subject.ID(); id.Kind == feed.KindPost {
		if content := store.Get[feed.Content](tx, id.Key); content != nil {
			report.AddText(content.Text)
		}
	}
	return report
}

// CloseReports closes the reports that users have made of an item so far.
func CloseReports(tx *store.Tx, subject feed.Ref) { start(tx, newJob(tx, closeReports, subject)) }

func (w *writer) closeReport(job *feed.Job, report *feed.Report) {
	if report.ReporterKey != "" && report.CreatedAt <= job.CreatedAt {
		report.IsClosed = true
		w.tx.Put(report)
	}
}

// The details of a removeContent job are one of these, and then the reason.
const (
	publicItems = "public "
	allItems    = "all "
)

// RemoveContent removes the posts and comments that a user has written so far, as REMOVE does one.
func RemoveContent(tx *store.Tx, user string, reason *string, alsoPrivate bool) {
	job := newJob(tx, removeContent, feed.KindUser.Ref(user))
	job.Details = publicItems
	if alsoPrivate {
		job.Details = allItems
	}
	if reason != nil {
		job.Details += *reason
	}
	start(tx, job)
}

func (w *writer) removeItem(job *feed.Job, item feed.Authored) {
	review := item.Review()
	if review.Status == feed.StatusRemoved || w.isNewer(item, job) || feed.GuardOf(item) != "" && !strings.HasPrefix(job.Details, allItems) {
		return
	}
	review.Status = feed.StatusRemoved
	if _, reason, _ := strings.Cut(job.Details, " "); reason != "" {
		review.RemovalReason = &reason
	}
	w.settle(item)
	w.due = append(w.due, newJob(w.tx, closeReports, item.ID()))
}

// isNewer reports an item that its author wrote after a job began. A later date alone does not
// show that, since an import or an admin may date an item ahead, and the banned cannot write.
func (w *writer) isNewer(item feed.Authored, job *feed.Job) bool {
	at, now := writtenAt(item), w.tx.Now()
	if at <= job.CreatedAt || at > now {
		return false
	}
	author := store.Get[feed.User](w.tx, job.SubjectRef.Key)
	return author == nil || !author.Ban.HoldsAt(now)
}

func writtenAt(item feed.Authored) feed.Time {
	if post, isPost := item.(*feed.Post); isPost {
		return post.CreatedAt
	}
	return item.(*feed.Comment).CreatedAt
}
