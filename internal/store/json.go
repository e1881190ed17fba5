package store

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
)

// JSON is a value that is stored as JSON text. As a scan target, V is a pointer.
type JSON struct{ V any }

// Value implements [driver.Valuer].
func (j JSON) Value() (driver.Value, error) {
	encoded, err := json.Marshal(j.V)
	return string(encoded), err
}

// Scan implements database/sql's Scanner.
func (j JSON) Scan(column any) error {
	encoded, ok := column.(string)
	if !ok {
		return fmt.Errorf("JSON is stored as %T", column)
	}
	return json.Unmarshal([]byte(encoded), j.V)
}
