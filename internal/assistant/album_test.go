package assistant

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"otomo/internal/model"
)

func TestTheAlbumHoldsAFewQuestionsPicturesForAWhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var a album
		for turn := range albumSize + 1 {
			time.Sleep(time.Minute)
			a.add(fmt.Sprint(turn), []model.Image{{}})
			a.add("without pictures", nil)
		}
		if a.of("0") != nil || a.of("1") == nil {
			t.Error("only the oldest should have gone")
		}
		if time.Sleep(albumTime - time.Second); a.of(fmt.Sprint(albumSize-1)) != nil || a.of(fmt.Sprint(albumSize)) == nil {
			t.Error("only the newest should be left")
		}
	})
}
