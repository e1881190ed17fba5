package api

import "time"

// SetSearchKey tries a key with Brave, stores it, and has Brave answer searches. An empty one erases the key.
const SetSearchKey Method[SearchKey, Message] = "web.key"

// A SearchKey is a key of the Brave Search API.
type SearchKey struct {
	Key string `json:"key"`
}

// Findings are what a search of the web gave.
type Findings struct {
	// Answer is a hosted search's own summary.
	Answer  string `json:"answer,omitempty"`
	Results []Hit  `json:"results"`
}

// A Hit is one result of a search.
type Hit struct {
	Title   string    `json:"title"`
	URL     string    `json:"url"`
	Snippet string    `json:"snippet,omitempty"`
	Dated   time.Time `json:"date,omitzero"`
}

// A PagePart is one part of a web page, as Markdown. FoundIn lists the parts that have the words sought.
type PagePart struct {
	URL     string    `json:"url"`
	Title   string    `json:"title,omitempty"`
	Dated   time.Time `json:"date,omitzero"`
	Part    int       `json:"part"`
	Parts   int       `json:"parts"`
	FoundIn []int     `json:"found_in,omitzero"`
	Cut     bool      `json:"end_missing,omitempty"`
	Text    string    `json:"text"`
}
