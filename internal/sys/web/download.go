package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

// downloadStall is how long a download may bring nothing.
const downloadStall = time.Minute

// Download copies a large file of at most limit bytes to w, from an address of our
// own choosing. It carries no key, so it follows redirects to other hosts, though
// never to another scheme. progress gets the bytes so far.
func Download(ctx context.Context, address string, limit int64, w io.Writer, progress func(done, size int64)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	host := req.URL.Host
	stall := time.AfterFunc(downloadStall, func() { cancel(fmt.Errorf("%s sent nothing for %v", host, downloadStall)) })
	defer stall.Stop()
	client := http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if next.URL.Scheme != req.URL.Scheme || len(via) > maxRedirects {
			return fmt.Errorf("refusing a redirect to %s://%s", next.URL.Scheme, next.URL.Host)
		}
		return nil
	}}
	res, err := client.Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return cmp.Or(context.Cause(ctx), failed.Err)
	}
	defer res.Body.Close()
	if err := (&Response{Status: res.StatusCode, URL: req.URL}).Err(); err != nil {
		return err
	}
	for done := int64(0); max(done, res.ContentLength) <= limit; {
		n, err := io.CopyN(w, res.Body, 64<<10)
		if errors.Is(err, io.EOF) && done+n <= limit {
			return nil
		} else if err != nil && !errors.Is(err, io.EOF) {
			return cmp.Or(context.Cause(ctx), fmt.Errorf("the download from %s broke off: %w", host, err))
		}
		done += n
		stall.Reset(downloadStall)
		progress(done, res.ContentLength)
	}
	return fmt.Errorf("the file at %s is larger than %d MiB", host, limit>>20)
}
