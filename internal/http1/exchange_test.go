package http1_test

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const chunked = "Transfer-Encoding: chunked"

func TestRequestsAreToldApartHoweverTheyAreCutUp(t *testing.T) {
	f, random := startPlain(t), rand.New(rand.NewPCG(1, 2))
	long := strings.Repeat("x", 10_000)
	kinds := []struct{ request, want string }{
		{get("/a?b=%20"), "GET /a b=%20 "},
		{get("/%61"), "GET /a  "},
		{get("http://zfeed/a?b"), "GET /a b "},
		{get("/a", "Content-Length: 4") + "body", "GET /a  body"},
		{get("/a", "Cookie: "+long), "GET /a  "},
		{post("/a", ""), "POST /a  "},
		{post("/a", get("/inner")), "POST /a  " + get("/inner")},
		{post("/a", long), "POST /a  " + long},
		{head("POST", "/a", chunked) + "2\r\nbo\r\n2;x=y\r\ndy\r\n0\r\n\r\n", "POST /a  body"},
		{head("POST", "/a", chunked) + "1\r\nb\r\n0\r\nTrailing: 1\r\n\r\n", "POST /a  b"},
		{"GET /a HTTP/1.0\r\nConnection: keep-alive\r\n\r\n", "GET /a  "},
		{get("/pieces"), "one " + strings.Repeat("two", 5000)},
	}
	for range 50 {
		var text string
		var wanted []string
		for range 8 {
			kind := kinds[random.IntN(len(kinds))]
			text, wanted = text+kind.request, append(wanted, kind.want)
		}
		c := f.send(t, "")
		for longest := 1 << random.IntN(15); text != ""; {
			piece := min(len(text), 1+random.IntN(longest))
			c.send(text[:piece])
			text = text[piece:]
		}
		for _, want := range wanted {
			require.Equal(t, ok(want), c.reply())
		}
	}
}

func TestARequestWhoseEndIsInDoubtIsTheLast(t *testing.T) {
	f := startPlain(t)
	for name, c := range map[string]struct {
		request string
		status  int
	}{
		"two lengths":        {post("/", "body", "Content-Length: 3"), http.StatusBadRequest},
		"a signed length":    {head("POST", "/", "Content-Length: -1"), http.StatusBadRequest},
		"a spaced name":      {head("POST", "/", "Content-Length : 0"), http.StatusBadRequest},
		"an unknown coding":  {head("POST", "/", "Transfer-Encoding: gzip"), http.StatusBadRequest},
		"no coding":          {head("POST", "/", "transfer-encoding: identity"), http.StatusBadRequest},
		"a broken chunk":     {head("POST", "/", chunked) + "zz\r\n", http.StatusBadRequest},
		"a broken trailer":   {head("POST", "/", chunked) + "0\r\n\n", http.StatusBadRequest},
		"a length and chunk": {head("POST", "/", chunked, "Content-Length: 1") + "0\r\n\r\n", http.StatusOK},
		"unread chunks":      {head("POST", "/unread", chunked) + "0\r\n\r\n", http.StatusForbidden},
		"a bad escape":       {get("/%zz"), http.StatusBadRequest},
		"no host":            {"GET / HTTP/1.1\r\n\r\n", http.StatusBadRequest},
		"no HTTP":            {"hello\r\n\r\n", http.StatusBadRequest},
		"asked to close":     {get("/", "Connection: close"), http.StatusOK},
		"HTTP/1.0":           {"GET / HTTP/1.0\r\n\r\n", http.StatusOK},
		"HTTP/1.0 in pieces": {"GET /pieces HTTP/1.0\r\nConnection: keep-alive\r\n\r\n", http.StatusOK},
	} {
		t.Run(name, func(t *testing.T) {
			client := f.send(t, c.request+get("/next"))
			got := client.reply()
			assert.Equal(t, c.status, got.status)
			assert.True(t, got.last)
			client.expectEnd()
		})
	}
}

func TestABodyThatIsCutShortFails(t *testing.T) {
	f := startPlain(t)
	for _, request := range []string{strings.TrimSuffix(post("/", "body"), "y"), head("POST", "/", chunked) + "1\r\nb\r\n0\r\n"} {
		c := f.send(t, request)
		require.NoError(t, c.CloseWrite())
		assert.Equal(t, http.StatusBadRequest, c.reply().status)
	}
}

func TestAnUnreadBodyIsNeverTakenForARequest(t *testing.T) {
	f := startPlain(t)
	c := f.send(t, post("/unread", get("/inner"))+get("/next"))
	assert.Equal(t, reply{status: http.StatusForbidden, body: "unread"}, c.reply())
	assert.Equal(t, ok("GET /next  "), c.reply())

	c = f.send(t, post("/unread", strings.Repeat(get("/inner"), 10_000)))
	assert.Equal(t, reply{http.StatusForbidden, "unread", true}, c.reply())
	c.expectEnd()
}

func TestAClientThatAsksFirstIsToldToContinueOnlyIfItsBodyIsWanted(t *testing.T) {
	f := startPlain(t)
	c := f.send(t, head("POST", "/", "Expect: 100-continue", "Content-Length: 4"))
	assert.Equal(t, http.StatusContinue, c.reply().status)
	c.send("body")
	assert.Equal(t, ok("POST /  body"), c.reply())

	c.send(head("POST", "/unread", "Expect: 100-continue", "Content-Length: 4"))
	assert.Equal(t, reply{http.StatusForbidden, "unread", true}, c.reply())
}

func TestAURLAndHeadersMayTake64KiB(t *testing.T) {
	f := startPlain(t)
	query := strings.Repeat("q", 64<<10-len(get("/?")))
	c := f.send(t, get("/?"+query))
	assert.Equal(t, ok("GET / "+query+" "), c.reply())
	c.send(post("/", "body", "Cookie: "+query[:9000]))
	assert.Equal(t, ok("POST /  body"), c.reply())
	c.send(get("/?q" + query))
	assert.Equal(t, http.StatusRequestHeaderFieldsTooLarge, c.reply().status)
}

func TestAReplyToHeadHasNoBody(t *testing.T) {
	c := startPlain(t).send(t, head("HEAD", "/")+head("HEAD", "/pieces")+get("/next"))
	for range 2 {
		response, err := http.ReadResponse(c.replies, &http.Request{Method: http.MethodHead})
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
	}
	assert.Equal(t, ok("GET /next  "), c.reply())
}

func TestWatchingTellsOfAHangUpAndLosesNoRequest(t *testing.T) {
	f := startPlain(t)
	c := f.send(t, get("/hold"))
	<-f.entered
	require.NoError(t, c.Close())
	<-f.left

	f = startPlain(t)
	c = f.send(t, get("/hold"))
	<-f.entered
	c.send(get("/next"))
	close(f.release)
	assert.Equal(t, ok("released"), c.reply())
	assert.Equal(t, ok("GET /next  "), c.reply())
}

// Where net/http and this server both accept a request, they must agree on where it ends, or a proxy could be misled.
func FuzzRequestsAreReadAsNetHTTPReadsThem(f *testing.F) {
	server := startPlain(f)
	f.Add(post("/a?b", "body") + get("/%61"))
	f.Add(head("POST", "/", chunked, "Trailer: A") + "1\r\nb\r\n0\r\nA: 1\r\n\r\n" + get("http://zfeed/a"))
	f.Add("GET / HTTP/1.0\r\nConnection: keep-alive\r\nContent-Length: 1\r\n\r\nb" + get("/", "A: 1", " folded"))
	f.Fuzz(func(t *testing.T, text string) {
		c, requests := server.send(t, text), bufio.NewReader(strings.NewReader(text))
		require.NoError(t, c.CloseWrite())
		for {
			request, err := http.ReadRequest(requests)
			if err != nil || request.Method == http.MethodHead || request.Header.Get("Expect") != "" {
				return
			}
			body, err := io.ReadAll(request.Body)
			got, _ := c.read()
			if err != nil || got.status != http.StatusOK || !strings.HasPrefix(got.body, request.Method) {
				return
			}
			require.True(t, strings.HasSuffix(got.body, fmt.Sprintf(" %s %s", request.URL.RawQuery, body)), got.body)
		}
	})
}
