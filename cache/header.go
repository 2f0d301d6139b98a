package cache

import (
	"strconv"
	"strings"
)

// A header is the member of a cached feed that is scored +inf. Living in the
// set, it cannot be evicted apart from it, and it makes an empty feed a hit.
//
// The other members are always the feed's first entries, from the highest
// score down, without gaps.
type header struct {
	// size counts the feed's entries, and held those in the set.
	size, held int
	// version is a log position at or after the feed's latest addition or move.
	// Removals do not count, since deleted items vanish from a frozen walk too.
	version int64
}

// belowHeader bounds a range above every entry. miniredis would take "(+inf" to include the header.
const belowHeader = "1e300"

// headerLua reads and writes a header. No member begins with a control character.
const headerLua = `
local function header(size, held, version) return '\1' .. size .. ' ' .. held .. ' ' .. version end
local function parse(text) return string.match(text, '^\1(%d+) (%d+) (%d+)') end
`

func parseHeader(member string) (h header, ok bool) {
	rest, ok := strings.CutPrefix(member, "\x01")
	var numbers [3]int64
	for i := 0; ok && i < len(numbers); i++ {
		var digits string
		var err error
		digits, rest, _ = strings.Cut(rest, " ")
		numbers[i], err = strconv.ParseInt(digits, 10, 64)
		ok = err == nil
	}
	return header{int(numbers[0]), int(numbers[1]), numbers[2]}, ok
}

func (h header) whole() bool { return h.held == h.size }
