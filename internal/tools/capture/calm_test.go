package capture

import (
	"image"
	"testing"
	"testing/synctest"
	"time"
)

func TestAPictureWaitsOnlyForSecretsThatMayStillBeMoving(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c calm
		shown := &scene{secretOpen: true, secrets: []image.Rectangle{image.Rect(0, 0, 9, 9)}}
		away := &scene{secretOpen: true}
		for _, step := range []struct {
			name        string
			after, want time.Duration
			scene       *scene
		}{
			{"there is none", 0, 0, &scene{}},
			{"one is first seen", 0, animation, away},
			{"it has been still for a while", animation / 5, animation * 4 / 5, away},
			{"it has long been still", time.Minute, 0, away},
			{"it comes into sight", 0, animation, shown},
			{"it slides away again", time.Minute, animation, away},
			{"it has closed, and fades", time.Minute, animation, &scene{}},
			{"it opens again", time.Minute, animation, shown},
		} {
			time.Sleep(step.after)
			if got := c.see(step.scene); got != step.want {
				t.Errorf("%s: the wait is %v, not %v", step.name, got, step.want)
			}
		}
		time.Sleep(time.Minute)
		if c.forget(); c.see(shown) != animation {
			t.Error("a window that was not watched counts as still")
		}
	})
}
