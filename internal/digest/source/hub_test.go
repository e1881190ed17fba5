package source_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"otomo/internal/api"
	"otomo/internal/digest/intake"
	"otomo/internal/digest/source"
	"otomo/internal/digest/source/calendar"
	"otomo/internal/digest/source/feed"
	"otomo/internal/sys/web/webtest"
	"otomo/internal/testenv"
)

// counter returns a source that reports the number after its cursor, in two categories.
func counter(fails *atomic.Bool) source.Source {
	return source.Source{
		Name: "counter", Title: "Counter", Every: time.Hour,
		Categories: []api.SourceCategory{source.Category("plain", "Plain", ""), source.Optional("loud", "Loud", "")},
		Read: func(_ context.Context, q source.Query) (r source.Reading, _ error) {
			if fails.Load() {
				return r, errors.Join(errors.New("the host is down"), errors.New("so is its mirror"))
			}
			n := source.Resume[int](q) + 1
			for _, category := range []string{"plain", "loud"} {
				title := fmt.Sprint(category, " ", n)
				r.Items = append(r.Items, source.Item{Category: category, Item: intake.Item{ID: title, Time: q.Now, Title: title}})
			}
			r.Cursor, r.Status = n, fmt.Sprint("counted to ", n)
			return r, nil
		},
	}
}

func TestASourceStartsOffACheckChangesNothingAndTheSetupSurvivesARestart(t *testing.T) {
	w := newWorld(t, counter(new(atomic.Bool)))
	name := api.SourceName{Name: "counter"}
	testenv.Contains(w.t, says(w.Check(w.ctx, name)), "counted to 1")
	testenv.Contains(w.t, w.sync("counter"), "counter is off")
	testenv.Contains(w.t, says(w.Get(w.ctx, name)), "Enabled:false", "Health:off")
	testenv.Contains(w.t, w.evidence(), "!plain")

	testenv.Contains(w.t, w.enable("Counter"), "Health:ok", "counted to 1")
	testenv.Contains(w.t, says(w.Check(w.ctx, name)), "counted")
	testenv.Contains(w.t, says(w.Switch(w.ctx, api.SourceSwitch{Name: "counter", Category: "loud", On: true})), "counted to 2")
	w.restart()
	testenv.Contains(w.t, w.sync("counter"), "counted to 3")
	testenv.Contains(w.t, w.evidence(), "plain 1", "!loud 1", "loud 2", "loud 3", "Name:Counter")

	testenv.Contains(w.t, says(w.Switch(w.ctx, api.SourceSwitch{Name: "counter", Category: "lout"})), "use plain or loud")
	testenv.Contains(w.t, w.enable("conter"), "use counter")
	testenv.Contains(w.t, says(w.Delete(w.ctx, name)), "built in")
	testenv.Value(w.digest.SetPrivacy(w.ctx, api.PrivacyChange{Source: "counter", Mode: api.CountMode}))(t)
	testenv.Contains(w.t, w.sync("counter"), "Health:failed", "privacy mode keeps no text")
}

func TestAFailedSyncShowsAsAFailureUntilItWorksOrIsSwitchedOff(t *testing.T) {
	var fails atomic.Bool
	w := newWorld(t, counter(&fails))
	fails.Store(true)
	testenv.Contains(w.t, w.enable("counter"), "Health:failed", "the host is down; so is its mirror")
	testenv.Contains(w.t, says(w.digest.Now(w.ctx, api.DigestRequest{})), "counter could not be checked: the host is down")
	fails.Store(false)
	testenv.Contains(w.t, w.sync("counter")+fmt.Sprint(w.digest.Problems()), "Health:ok", "!down")
	fails.Store(true)
	testenv.Contains(w.t, w.sync("counter"), "Health:failed")
	testenv.Contains(w.t, says(w.Switch(w.ctx, api.SourceSwitch{Name: "counter"}))+fmt.Sprint(w.digest.Problems()), "Health:off", "!down")
}

func TestAChangeIsSyncedAtOnceAndOnlyWhileTheSourceIsOn(t *testing.T) {
	listening, stopped, reads := make(chan func()), make(chan struct{}), make(chan struct{}, 10)
	w := newWorld(t, source.Source{
		Name: "bell", Group: api.NativeSource, Every: time.Hour,
		Watch: func(ctx context.Context, changed func()) error {
			listening <- changed
			<-ctx.Done()
			close(stopped)
			return ctx.Err()
		},
		Read: func(context.Context, source.Query) (source.Reading, error) {
			reads <- struct{}{}
			return source.Reading{}, nil
		},
	})
	ctx, cancel := context.WithCancel(w.ctx)
	var running sync.WaitGroup
	running.Go(func() { w.Run(ctx) })
	defer running.Wait()
	defer cancel()
	testenv.Contains(w.t, w.enable("bell"), "Health:ok")
	<-reads
	(<-listening)()
	<-reads
	testenv.Value(w.Switch(w.ctx, api.SourceSwitch{Name: "bell"}))(t)
	<-stopped
}

func TestSwitchingOffEndsASyncThatHangs(t *testing.T) {
	hanging := make(chan struct{})
	w := newWorld(t, source.Source{Name: "slow", Every: time.Hour, Read: func(ctx context.Context, _ source.Query) (source.Reading, error) {
		close(hanging)
		<-ctx.Done()
		return source.Reading{}, ctx.Err()
	}})
	ended := make(chan string)
	go func() { ended <- w.enable("slow") }()
	<-hanging
	testenv.Contains(w.t, says(w.Switch(w.ctx, api.SourceSwitch{Name: "slow"})), "Health:off")
	testenv.Contains(w.t, <-ended+fmt.Sprint(w.digest.Problems()), "!canceled")
}

func TestTheWordsOfAFeedsSearchAreNoSecretButItsTokensAre(t *testing.T) {
	const words = "artificial intelligence, product-announcements-2027, Omarchy Linux Desktop News"
	tokens := []string{"onlysmalllettershere", "aQ3-xT9_bnK2-Lm0pZ", "5d41-402a-bc4b-2a76-b971"}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "<rss><channel><item><title>%s</title><description>%s</description><pubDate>%s</pubDate></item></channel></rss>", words, tokens, now.Format(time.RFC1123Z))
	}))
	t.Cleanup(server.Close)
	w := newWorld(t, feed.New(webtest.New(t).Public()))
	query := fmt.Sprintf("?q=artificial+intelligence&category=product-announcements-2027&keywords=Omarchy+Linux+Desktop+News&feed_token=%s&u=%s&id=%s", tokens[0], tokens[1], tokens[2])
	testenv.Value(w.Add(w.ctx, api.SourceAddress{Name: "feeds", Address: server.URL + query}))(t)
	testenv.Contains(w.t, w.enable("feeds"), "Health:ok")
	testenv.Contains(w.t, w.evidence(), words, "!"+tokens[0], "!"+tokens[1], "!"+tokens[2])
	testenv.Contains(w.t, fmt.Sprint(w.Secrets()), append(tokens, "!artificial", "!product", "!Omarchy")...)
}

func TestASecretCalendarFeedsEventPrepAndItsAddressIsNowhereElse(t *testing.T) {
	const token = "4f9c2a7be1d05836aa41"
	var status atomic.Value
	status.Store("CONFIRMED")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if status.Load() == "moved" {
			http.Redirect(w, r, "ftp://elsewhere.example"+r.URL.Path, http.StatusFound)
			return
		}
		fmt.Fprintf(w, "BEGIN:VCALENDAR\nX-WR-CALNAME:Work\nBEGIN:VEVENT\nUID:1\nDTSTART:20270322T120000Z\nSUMMARY:Roof survey\nSTATUS:%s\n"+
			"URL:https://cal.example%[2]s\nDESCRIPTION:From %[2]s\nEND:VEVENT\nEND:VCALENDAR", status.Load(), r.URL.Path)
	}))
	t.Cleanup(server.Close)
	w := newWorld(t, calendar.New(webtest.New(t).Public()))
	address := api.SourceAddress{Name: "calendar", Address: " <" + server.URL + "/private-" + token + "/basic.ics>\n"}
	testenv.Contains(w.t, w.enable("calendar"), "no calendar is added yet")
	testenv.Contains(w.t, says(w.Add(w.ctx, api.SourceAddress{Name: "calendar", Address: "ftp://cal.example/" + token})), "error: give an https", "!"+token)
	testenv.Contains(w.t, says(w.Add(w.ctx, api.SourceAddress{Name: "calendar", Address: "~/none.ics"})), "no such file")
	testenv.Contains(w.t, says(w.Add(w.ctx, address)), "Label:Work", "Enabled:false", "!"+token)
	testenv.Contains(w.t, says(w.Add(w.ctx, address)), "there already, as Work")
	testenv.Contains(w.t, w.enable("calendar"), "1 event")
	made := testenv.Value(w.digest.Now(w.ctx, api.DigestRequest{}))(t)
	testenv.Contains(w.t, says(w.digest.Read(w.ctx, made.ID)), "Template:event-prep", "Roof survey", "12:00", "!"+token)

	status.Store("moved")
	testenv.Contains(w.t, w.sync("calendar"), "Health:failed", "!"+token)
	testenv.Contains(w.t, says(w.digest.Reviews(w.ctx)), "Roof survey", "11:45")
	status.Store("CANCELLED")
	testenv.Contains(w.t, w.sync("calendar"), "0 events")
	testenv.Contains(w.t, says(w.digest.Reviews(w.ctx)), "!Roof survey")

	if strings.Contains(w.database(), token) {
		t.Error("the address is in the database")
	}
	testenv.Contains(w.t, w.keyFile()+fmt.Sprint(w.Secrets()), "basic.ics", "["+token+"]")
	testenv.Contains(w.t, says(w.Drop(w.ctx, api.SourceAddress{Name: "calendar", Address: "work"})), "Enabled:false")
	testenv.Contains(w.t, w.keyFile(), "!"+token)
}
