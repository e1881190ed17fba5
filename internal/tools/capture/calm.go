package capture

import (
	"sync"
	"time"
)

// A calm knows when the secret windows will have come to rest. The zero value has
// seen nothing, and so takes any that is open to have just moved.
type calm struct {
	mu   sync.Mutex
	last scene
	from time.Time
}

// see takes note of a scene, and returns how long a picture of it must wait.
func (c *calm) see(s *scene) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if (s.secretOpen || c.last.secretOpen) && !s.sameSecrets(&c.last) {
		c.from = time.Now().Add(animation)
	}
	c.last = *s
	return max(time.Until(c.from), 0)
}

// forget is for when something may have been missed.
func (c *calm) forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.last = scene{}
}
