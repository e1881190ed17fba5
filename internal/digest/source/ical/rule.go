package ical

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

type frequency int

const (
	minutely frequency = iota + 1
	hourly
	daily
	weekly
	monthly
	yearly
)

// A weekday is a day of the week. An nth other than 0 counts it within the month or year, from the end if negative.
type weekday struct {
	day time.Weekday
	nth int
}

// A rule is an RRULE.
type rule struct {
	frequency       frequency
	interval, count int
	until           stamp
	weekStart       time.Weekday

	weekdays                                      []weekday
	months, weeks, yearDays, monthDays, positions []int
	hours, minutes, seconds                       []int
}

var errTooMuch = errors.New("the calendar repeats its events too often to work out")

func parseRule(value string) (rule, error) {
	r := rule{interval: 1, weekStart: time.Monday}
	for part := range strings.SplitSeq(strings.ToUpper(strings.ReplaceAll(value, " ", "")), ";") {
		if name, value, _ := strings.Cut(part, "="); value != "" && !r.set(name, value) {
			return r, fmt.Errorf("its rule has %.40q, which is not understood", part)
		}
	}
	if r.frequency == 0 {
		return r, errors.New("its rule has no FREQ")
	}
	return r, nil
}

// set takes in one part of a rule, and reports whether it could.
func (r *rule) set(name, value string) bool {
	numbers := func(into *[]int, least, most int) bool {
		for word := range strings.SplitSeq(value, ",") {
			n, err := strconv.Atoi(word)
			if err != nil || n < least || n > most {
				return false
			} else if !slices.Contains(*into, n) {
				*into = append(*into, n)
			}
		}
		slices.Sort(*into)
		return true
	}
	var err error
	switch name {
	case "FREQ":
		r.frequency = frequency(1 + slices.Index([]string{"MINUTELY", "HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY"}, value))
		return r.frequency != 0
	case "INTERVAL":
		r.interval, err = strconv.Atoi(value)
		r.interval = min(max(r.interval, 1), 1<<20)
	case "COUNT":
		r.count, err = strconv.Atoi(value)
	case "UNTIL":
		r.until, err = parseStamp(value)
	case "WKST":
		r.weekStart = dayNamed(value)
		return r.weekStart >= 0
	case "BYDAY":
		return r.setWeekdays(value)
	case "BYMONTH":
		return numbers(&r.months, 1, 12)
	case "BYWEEKNO":
		return numbers(&r.weeks, -53, 53)
	case "BYYEARDAY":
		return numbers(&r.yearDays, -366, 366)
	case "BYMONTHDAY":
		return numbers(&r.monthDays, -31, 31)
	case "BYSETPOS":
		return numbers(&r.positions, -366, 366)
	case "BYHOUR":
		return numbers(&r.hours, 0, 23)
	case "BYMINUTE":
		return numbers(&r.minutes, 0, 59)
	case "BYSECOND":
		return numbers(&r.seconds, 0, 60)
	case "RSCALE":
		return value == "GREGORIAN"
	case "SKIP":
		return value == "OMIT"
	default:
		return strings.HasPrefix(name, "X-")
	}
	return err == nil
}

func dayNamed(name string) time.Weekday {
	return time.Weekday(slices.Index([]string{"SU", "MO", "TU", "WE", "TH", "FR", "SA"}, name))
}

func (r *rule) setWeekdays(value string) bool {
	for word := range strings.SplitSeq(value, ",") {
		at := max(0, len(word)-2)
		nth, err := strconv.Atoi(word[:at])
		w := weekday{dayNamed(word[at:]), nth}
		if w.day < 0 || at > 0 && err != nil || nth < -53 || nth > 53 {
			return false
		} else if !slices.Contains(r.weekdays, w) {
			r.weekdays = append(r.weekdays, w)
		}
	}
	return true
}

// complete fills in what a rule takes from its start.
func (r *rule) complete(start time.Time) {
	if len(r.weekdays)+len(r.monthDays)+len(r.yearDays) == 0 {
		switch {
		case r.frequency == weekly || len(r.weeks) > 0:
			r.weekdays = []weekday{{day: start.Weekday()}}
		case r.frequency == yearly && len(r.months) == 0:
			r.months, r.monthDays = []int{int(start.Month())}, []int{start.Day()}
		case r.frequency >= monthly:
			r.monthDays = []int{start.Day()}
		}
	}
	if len(r.hours) == 0 && r.frequency > hourly {
		r.hours = []int{start.Hour()}
	}
	if len(r.minutes) == 0 && r.frequency > minutely {
		r.minutes = []int{start.Minute()}
	}
	if len(r.seconds) == 0 {
		r.seconds = []int{start.Second()}
	}
}

// between returns the wall times from one to another at which the rule repeats a start.
// The start itself is not among them, but counts as the first. budget bounds the work.
func (r rule) between(start time.Time, z zone, from, to time.Time, budget *int) (walls []time.Time, err error) {
	r.complete(start)
	if !r.until.wall.IsZero() && r.until.wall.Add(2*day).Before(to) {
		to = r.until.wall.Add(2 * day)
	}
	if to.Before(from) {
		return nil, nil
	}
	n, left := 0, r.count-1
	if r.count <= 0 { // with nothing to count, the past need not be gone through
		n, left = max(0, r.periodsUntil(start, from)/r.interval-1), -1
	}
	for ; left != 0; n++ {
		first, end := r.period(start, n*r.interval)
		if first.After(to) {
			break
		}
		times, err := r.within(first, end, budget)
		if err != nil {
			return nil, err
		}
		for _, wall := range times {
			if left == 0 || wall.After(to) || !wall.After(start) {
				continue
			}
			if left--; !wall.Before(from) && r.allows(wall, z) {
				walls = append(walls, wall)
			}
		}
	}
	return walls, nil
}

func (r rule) allows(wall time.Time, z zone) bool {
	switch {
	case r.until.wall.IsZero():
		return true
	case r.until.date:
		return wall.Before(r.until.wall.Add(day))
	case r.until.utc:
		return !z(wall).After(r.until.wall)
	}
	return !wall.After(r.until.wall)
}

// seconds is the length of a period of up to a week.
func (f frequency) seconds() int64 { return [...]int64{0, 60, 3600, 86400, 7 * 86400}[f] }

func (r rule) periodsUntil(start, t time.Time) int {
	switch r.frequency {
	case yearly:
		return t.Year() - start.Year()
	case monthly:
		return 12*(t.Year()-start.Year()) + int(t.Month()-start.Month())
	}
	return int((t.Unix() - start.Unix()) / r.frequency.seconds())
}

// period returns the bounds of the nth period after the one that holds start.
func (r rule) period(start time.Time, n int) (first, end time.Time) {
	switch r.frequency {
	case yearly:
		first = time.Date(start.Year()+n, 1, 1, 0, 0, 0, 0, time.UTC)
		return first, first.AddDate(1, 0, 0)
	case monthly:
		first = time.Date(start.Year(), start.Month()+time.Month(n), 1, 0, 0, 0, 0, time.UTC)
		return first, first.AddDate(0, 1, 0)
	case weekly:
		first = r.weekOf(start)
	default:
		first = start.Truncate(time.Duration(r.frequency.seconds()) * time.Second)
	}
	at := first.Unix() + int64(n)*r.frequency.seconds()
	return time.Unix(at, 0).UTC(), time.Unix(at+r.frequency.seconds(), 0).UTC()
}

func (r rule) weekOf(t time.Time) time.Time {
	return t.Truncate(day).AddDate(0, 0, -int(t.Weekday()-r.weekStart+7)%7)
}

// within returns the times of one period, in order.
func (r rule) within(first, end time.Time, budget *int) (times []time.Time, err error) {
	// A period shorter than a day has its own hour or minute, which a list can only rule out.
	own := func(list []int, f frequency, n int) []int {
		if r.frequency > f {
			return list
		} else if len(list) == 0 || slices.Contains(list, n) {
			return []int{n}
		}
		return nil
	}
	hours, minutes := own(r.hours, hourly, first.Hour()), own(r.minutes, minutely, first.Minute())
	for date := first.Truncate(day); date.Before(end); date = date.Add(day) {
		if *budget--; *budget < 0 {
			return nil, errTooMuch
		} else if !among(r.months, int(date.Month()), 12) {
			date = time.Date(date.Year(), date.Month()+1, 0, 0, 0, 0, 0, time.UTC) // its last day
			continue
		} else if !r.falls(date) {
			continue
		}
		*budget -= len(hours) * len(minutes) * len(r.seconds)
		for _, h := range hours {
			for _, m := range minutes {
				for _, s := range r.seconds {
					times = append(times, date.Add(time.Duration(3600*h+60*m+s)*time.Second))
				}
			}
		}
	}
	if len(r.positions) == 0 {
		return times, nil
	}
	var picked []time.Time
	for i, t := range times {
		if among(r.positions, i+1, len(times)) {
			picked = append(picked, t)
		}
	}
	return picked, nil
}

// among reports whether the nth of a total is in a sorted list, which may count from the end. An empty list holds all.
func among(list []int, nth, total int) bool {
	_, forward := slices.BinarySearch(list, nth)
	_, backward := slices.BinarySearch(list, nth-total-1)
	return len(list) == 0 || forward || backward
}

// falls reports whether a date passes the rule's lists of days and weeks.
func (r rule) falls(date time.Time) bool {
	year, month, dayOfMonth := date.Date()
	monthLength, yearLength := time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day(), lastDay(year)
	if !among(r.monthDays, dayOfMonth, monthLength) || !among(r.yearDays, date.YearDay(), yearLength) {
		return false
	}
	// A week belongs to the year that holds its fourth day.
	if len(r.weeks) > 0 {
		middle := r.weekOf(date).Add(3 * day)
		week := (middle.YearDay() + 6) / 7
		if !among(r.weeks, week, week+(lastDay(middle.Year())-middle.YearDay())/7) {
			return false
		}
	}
	nth, total := dayOfMonth, monthLength
	if r.frequency == yearly && len(r.months) == 0 {
		nth, total = date.YearDay(), yearLength
	}
	return len(r.weekdays) == 0 || slices.ContainsFunc(r.weekdays, func(w weekday) bool {
		return w.day == date.Weekday() && (w.nth == 0 || r.frequency < monthly || w.nth == (nth+6)/7 || w.nth == -(total-nth)/7-1)
	})
}

func lastDay(year int) int { return time.Date(year, 12, 31, 0, 0, 0, 0, time.UTC).YearDay() }
