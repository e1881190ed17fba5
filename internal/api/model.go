package api

// The methods of models and their keys.
const (
	ListModels Method[ModelQuery, ModelList] = "model.list"
	Login      Method[Credential, LoggedIn]  = "login"
	Logout     Method[Credential, Message]   = "logout"
)

// A ModelQuery lists one provider's models, or those of all that are set up.
type ModelQuery struct {
	Keys
	Provider string `json:"provider,omitempty"`
}

// A ModelList holds models as provider/model, and why any provider gave none.
type ModelList struct {
	Models   []string `json:"models"`
	Problems []string `json:"problems,omitempty"`
	// Shortlist holds those that were used lately, and each provider's first few.
	Shortlist []string `json:"shortlist,omitempty"`
}

// A Credential is a provider's key. With none, [Login] tries the one it would use.
type Credential struct {
	Keys
	Provider string `json:"provider"`
	Key      string `json:"key,omitempty"`
}

// LoggedIn says where a key was stored, and what it gives access to.
type LoggedIn struct {
	StoredIn string   `json:"stored_in,omitempty"`
	Models   []string `json:"models"`
}
