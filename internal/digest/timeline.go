package digest

import (
	"cmp"
	"context"
	"errors"

	"otomo/internal/api"
)

// Timeline returns a page of episodes.
func (s *Service) Timeline(ctx context.Context, q api.TimelineQuery) (api.Timeline, error) {
	const usual, most = 50, 500
	q.Limit = min(cmp.Or(max(q.Limit, 0), usual), most)
	found, err := s.memory.Find(ctx, s.deps.Now(), q)
	threads, threadsErr := s.memory.Threads(ctx)
	timeline := api.Timeline{Episodes: []api.Episode{}, Threads: threads}
	for _, e := range found {
		timeline.Episodes = append(timeline.Episodes, e.Episode)
	}
	if len(found) == q.Limit && q.Text == "" {
		timeline.Next = found[len(found)-1].ID
	}
	return timeline, errors.Join(err, threadsErr)
}

// Memory returns the cover of all memory, or the halves of one span.
func (s *Service) Memory(ctx context.Context, span string) ([]api.MemorySpan, error) {
	spans, err := s.memory.Cover(ctx, s.deps.Now(), span)
	views := []api.MemorySpan{}
	for _, span := range spans {
		views = append(views, span.MemorySpan)
	}
	return views, err
}
