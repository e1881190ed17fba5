package system

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"otomo/internal/api"
	"otomo/internal/digest/source"
)

const (
	diskCriticalPercent = 95
	// diskMargin is how far use must fall below the mark, so that a disk at the mark is reported once.
	diskMargin = 3
)

func (m Machine) disk() source.Source {
	return source.Source{
		Name: "disk", Title: "Disk", Description: "A disk that is filling up.",
		Permissions: []string{"Reads the free space of " + strings.Join(m.Disks, " and ") + ", and no file."},
		Categories:  []api.SourceCategory{source.Category("space", "Low space", "At 95% it raises an alert.")},
		Every:       5 * time.Minute,
		Read:        m.readDisks,
	}
}

func (m Machine) readDisks(_ context.Context, q source.Query) (r source.Reading, _ error) {
	before, episodes := source.Resume[map[string]episode](q), map[string]episode{}
	var measured []unix.Statfs_t
	var status []string
	for _, path := range m.Disks {
		var fs unix.Statfs_t
		if err := m.Statfs(path, &fs); err != nil {
			return source.Reading{}, fmt.Errorf("cannot measure %s: %w", path, err)
		}
		// Subvolumes of one btrfs differ in every id, but not in size, nor by more than a moment's writing in use.
		same := func(other unix.Statfs_t) bool {
			return other.Blocks == fs.Blocks && max(other.Bfree, fs.Bfree)-min(other.Bfree, fs.Bfree) <= fs.Blocks/200
		}
		usable := fs.Blocks - fs.Bfree + fs.Bavail
		if usable == 0 || slices.ContainsFunc(measured, same) {
			continue
		}
		measured = append(measured, fs)
		percent := int(((usable-fs.Bavail)*100 + usable - 1) / usable) // rounded up, as df does
		e, mark := before[path], m.Config().DiskFullPercent
		now, title := fine, "There is room again on "+path
		switch {
		case percent >= diskCriticalPercent:
			now, title = critical, "The disk at "+path+" is almost full"
		case percent >= mark || e.Worst != fine && percent > mark-diskMargin:
			now, title = bad, "The disk at "+path+" is filling up"
		}
		if id, news := e.move(now, path, q.Now); news {
			free := float64(fs.Bavail) * float64(fs.Bsize) / (1 << 30)
			r.Items = append(r.Items, now.report("space", id, q.Now, title, fmt.Sprintf("%d%% is used, and %.1f GiB is free.", percent, free)))
		}
		episodes[path], status = e, append(status, fmt.Sprintf("%s is %d%% full", path, percent))
	}
	r.Cursor, r.Status = episodes, strings.Join(status, ", ")
	return r, nil
}
