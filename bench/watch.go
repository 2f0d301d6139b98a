//go:build linux

package main

// fullHistory is the default of --history-limit.
const fullHistory = 50

// watch compares recordWatch for users with one entry and with a full history.
func (b *bench) watch(z *site) {
	// Histories take long to fill, so there are few users, who would pass the rate limit.
	z.start("--max-writes=0")
	sameVideo := func(z *site) result {
		return z.writes(func(n int) request { return z.recordWatch(n%clients, 0, n) })
	}
	nextVideo := func(n int) request { return z.recordWatch(n%clients, n/clients, n) }
	b.table("recordWatch: "+z.title(), z, []row{
		{"1 entry", 0, sameVideo},
		{"full history", 1.5, func(z *site) result {
			z.send(nextVideo, fullHistory*clients)
			return sameVideo(z)
		}},
		{"full history, dropping the oldest", 0, func(z *site) result {
			return z.writes(func(n int) request { return nextVideo(fullHistory*clients + n) })
		}},
	})
}
