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

// belowHeader bounds a range above every entry.
const belowHeader = "(+inf"

// headerLua reads and writes a header. No member begins with a control character.
const headerLua = `
local function header(size, held, version) return '\1' .. size .. ' ' .. held .. ' ' .. version end
local function parse(text) return string.match(text, '^\1(%d+) (%d+) (%d+)') end
`

func isHeader(member string) bool { return strings.HasPrefix(member, "\x01") }

func parseHeader(member string) (header, bool) {
	if !isHeader(member) {
		return header{}, false
	}
	numbers, ok := parseThreeNumbers(member[1:])
	return header{int(numbers[0]), int(numbers[1]), numbers[2]}, ok
}

func parseThreeNumbers(text string) (numbers [3]int64, ok bool) {
	for i := range numbers {
		digits, rest, _ := strings.Cut(text, " ")
		number, err := strconv.ParseUint(digits, 10, 63)
		if err != nil {
			return numbers, false
		}
		numbers[i], text = int64(number), rest
	}
	return numbers, text == ""
}

func (h header) whole() bool { return h.held == h.size }
