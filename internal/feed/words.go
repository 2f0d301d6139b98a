package feed

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/unicode/rangetable"
)

// Words is a text as it is stored for searching. A Search matches if Tokens+Runs contains each of its Needles.
type Words struct {
	// Tokens is what a text index holds, with a space on either side of each: the words, and
	// where a script has no spaces, each character with the next.
	Tokens string
	// Runs holds what the tokens only hint at, each followed by a space: unspaced runs, and long words.
	Runs string
}

// maxTokenBytes is where a long word's token is cut. The indexes have limits of their own.
const maxTokenBytes = 64

// cutMark ends the token of a long word. No word contains it.
const cutMark = "…"

// WordsOf returns the words of some texts.
func WordsOf(texts ...string) Words {
	tokens, runs, folded := wordSet{seen: make(map[string]struct{}, 56)}, wordSet{}, wordSet{}
	for _, text := range texts {
		for word := range splitWords(text) {
			if !isASCII(word) && !folded.add(word) { // folding is slow
				continue
			}
			for term := range termsOf(word) {
				switch {
				case isUnspaced(term):
					for pair := range pairsOf(term) {
						tokens.add(pair)
					}
					runs.add(term)
				case len(term) > maxTokenBytes:
					tokens.add(tokenStart(term) + cutMark)
					runs.add(term)
				default:
					tokens.add(term)
				}
			}
		}
	}
	return Words{Tokens: " " + string(tokens.joined), Runs: string(runs.joined)}
}

// A wordSet joins words, each once and with a space after it.
type wordSet struct {
	seen   map[string]struct{}
	joined []byte
}

func (s *wordSet) add(word string) (isNew bool) {
	if s.seen == nil {
		s.seen = map[string]struct{}{}
	}
	size := len(s.seen)
	s.seen[word] = struct{}{}
	if len(s.seen) > size {
		s.joined = append(append(s.joined, word...), ' ')
	}
	return len(s.seen) > size
}

// splitWords yields each run of letters, marks and digits, and the text that follows it.
func splitWords(text string) iter.Seq2[string, string] {
	return func(yield func(word, rest string) bool) {
		for rest := text; ; {
			rest = strings.TrimLeftFunc(rest, isSeparator)
			end := strings.IndexFunc(rest, isSeparator)
			if end < 0 {
				end = len(rest)
			}
			if end == 0 || !yield(rest[:end], rest[end:]) {
				return
			}
			rest = rest[end:]
		}
	}
}

// isSeparator lets Han radicals pass, which are symbols that fold to the characters they look like.
func isSeparator(r rune) bool {
	if r < utf8.RuneSelf {
		return (r|0x20 < 'a' || r|0x20 > 'z') && (r < '0' || r > '9')
	}
	return !unicode.In(r, unicode.L, unicode.M, unicode.N, unicode.Han)
}

// termsOf folds a word, and yields its parts: runs in scripts without spaces, and what lies between them.
func termsOf(word string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if isASCII(word) {
			yield(strings.ToLower(word))
			return
		}
		for rest := range splitWords(foldWord(word)) { // folding can make separators, as in ½
			for rest != "" {
				end := scriptChange(rest)
				if !yield(rest[:end]) {
					return
				}
				rest = rest[end:]
			}
		}
	}
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// scriptChange returns where a word first passes between a script with spaces and one without, or else its length.
func scriptChange(word string) int {
	unspaced := isUnspaced(word)
	for i, r := range word {
		if unicode.Is(unspacedScripts, r) != unspaced {
			return i
		}
	}
	return len(word)
}

// unspacedScripts are those in which spaces do not set words apart. The single characters are letters and marks that they share.
var unspacedScripts = rangetable.Merge(
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Bopomofo,
	unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
	rangetable.New('ー', '〆', '〱', '〲', '〳', '〴', '〵', '\u3099', '\u309a'))

func isUnspaced(term string) bool {
	first, _ := utf8.DecodeRuneInString(term)
	return first >= utf8.RuneSelf && unicode.Is(unspacedScripts, first)
}

// caseFolder keeps no state, so it can be shared.
var caseFolder = cases.Fold()

// foldWord drops the differences of case, accents and width.
func foldWord(word string) string {
	decomposed := norm.NFKD.String(caseFolder.String(norm.NFKD.String(word)))
	return norm.NFC.String(strings.Map(withoutAccent, decomposed))
}

// strokedLetters have accents that Unicode does not take apart.
var strokedLetters = map[rune]rune{'ø': 'o', 'ł': 'l', 'đ': 'd', 'ħ': 'h', 'ŧ': 't', 'ı': 'i'}

// withoutAccent keeps the marks that spell a different word, such as Indic vowels and Japanese voicing.
func withoutAccent(r rune) rune {
	switch {
	case r < utf8.RuneSelf, unicode.Is(unspacedScripts, r):
		return r
	case unicode.IsMark(r) && unicode.In(r, unicode.Inherited, unicode.Hebrew, unicode.Arabic):
		return -1
	case strokedLetters[r] != 0:
		return strokedLetters[r]
	}
	return unicode.ToLower(r) // case folding swaps the cases of Cherokee
}

// pairsOf yields each character of a run together with the next, and the last by itself.
func pairsOf(run string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start, r := range run {
			next := start + utf8.RuneLen(r)
			_, width := utf8.DecodeRuneInString(run[next:])
			if !yield(run[start : next+width]) {
				return
			}
		}
	}
}

// tokenStart returns the whole characters in a long word's first maxTokenBytes.
func tokenStart(word string) string {
	end := maxTokenBytes
	for !utf8.RuneStart(word[end]) {
		end--
	}
	return word[:end]
}
