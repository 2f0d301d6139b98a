package feed

// Queue says who carries out a Job.
type Queue string

// The queues.
const (
	// LedgerQueue holds changes too large for one transaction.
	LedgerQueue Queue = "ledger"
	// WebhookQueue holds events to deliver.
	WebhookQueue Queue = "webhook"
	// LeaseQueue holds at most one job, which says who is working on the LedgerQueue.
	LeaseQueue Queue = "lease"
)

// Job is work that remains to be done. It is stored with its cause, so any server can take it up after a crash.
type Job struct {
	Key   string
	Queue Queue
	// Task says what is to be done to SubjectRef, and Details whatever else that task needs.
	Task       string
	SubjectRef Ref
	Details    string
	// Stage and Bookmark say how far the work has come.
	Stage    int
	Bookmark string

	CreatedAt Time
	// DueAt is when the job may next be taken up.
	DueAt Time
	// Failures counts the tries that have failed since the last that did not.
	Failures int
}

func (j *Job) ID() Ref             { return Ref{KindJob, j.Key} }
func (j *Job) Listings() []Listing { return nil }

func (j *Job) Fields(f Fields) {
	f.Text("key", &j.Key)
	f.Text("queue", (*string)(&j.Queue))
	f.Text("task", &j.Task)
	f.Ref("subject", &j.SubjectRef)
	f.Text("details", &j.Details)
	f.Int("stage", &j.Stage)
	f.Text("bookmark", &j.Bookmark)
	f.Time("created_at", &j.CreatedAt)
	f.Time("due_at", &j.DueAt)
	f.Int("failures", &j.Failures)
}
