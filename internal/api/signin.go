package api

// The methods of signing in. One sign-in runs at a time, and a new one ends the last.
const (
	// StartSignIn returns once the user is needed. A panel's sign-in outlasts its connection.
	StartSignIn Method[SignInRequest, SignIn] = "signin.start"
	GetSignIn   Method[None, SignIn]          = "signin.status"
	// AwaitSignIn returns once it has ended.
	AwaitSignIn  Method[None, SignIn] = "signin.wait"
	CancelSignIn Method[None, None]   = "signin.cancel"
	// CopySignIn puts the link of a sign-in that waits on the clipboard.
	CopySignIn Method[None, Message] = "signin.copy"

	ListProviders Method[None, []Provider]    = "provider.list"
	FindServers   Method[None, []LocalServer] = "provider.find"
)

// A SignInRequest starts a sign-in.
type SignInRequest struct {
	Provider string `json:"provider"`
	// NoBrowser leaves it to the user to open the page.
	NoBrowser bool `json:"no_browser,omitempty"`
}

// A SignIn is how the latest sign-in stands. It is zero if there was none.
type SignIn struct {
	Provider string `json:"provider,omitempty"`
	Waiting  bool   `json:"waiting,omitempty"`
	// URL is the page to open while it waits, and Code what to enter there.
	URL  string `json:"url,omitempty"`
	Code string `json:"code,omitempty"`
	// Progress says what is happening or has happened, unless there is an Error.
	Progress string   `json:"progress,omitempty"`
	Error    string   `json:"error,omitempty"`
	Models   []string `json:"models,omitempty"`
}

// A Way is how a provider is connected.
type Way string

// The ways. A harness signs in by itself.
const (
	ByKey     Way = "key"
	ByBrowser Way = "browser"
	ByCode    Way = "code"
	ByHarness Way = "harness"
)

// A Provider is something that can answer: an endpoint that the config knows, or an installed harness.
type Provider struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	// Detail is its address, or who is signed in.
	Detail string `json:"detail"`
	Way    Way    `json:"way"`
	// Stored reports that Otomo holds a key or a sign-in for it.
	Stored bool `json:"stored"`
}

// A LocalServer is a model server that was found.
type LocalServer struct {
	Title  string   `json:"title"`
	URL    string   `json:"url"`
	Models []string `json:"models"`
}
