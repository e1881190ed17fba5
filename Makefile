BUILD := CGO_ENABLED=0 go build -trimpath -ldflags='-s -w'

.PHONY: build dist test lint fuzz bench test-desktop

build:
	$(BUILD) -o otomo ./cmd/otomo

dist:
	go run ./packaging dist

test:
	go test ./...

# Biome and tsc check the hook shims in test/clients, as they are generated, and the
# extension in test/browser.
lint:
	golangci-lint run
	go mod tidy -diff
	test/panel/lint-qml
	shellcheck $$(git grep -nI '^#!.*sh$$' | awk -F: '$$2 == 1 { print $$1 }')

FUZZTIME ?= 10s

fuzz:
	git grep -o '^func Fuzz[A-Za-z]*' | while IFS=': ' read -r file _ target; do \
		go test "./$${file%/*}" -run='^$$' -fuzz="^$$target\$$" -fuzztime=$(FUZZTIME) -fuzzminimizetime=1s || exit; \
	done

# With OMARCHY_PATH, the figures that need a desktop are taken in a real one.
bench:
	$(BUILD) -o dist/test/otomo ./cmd/otomo
	CGO_ENABLED=0 go test -c -o dist/test/bench ./test/bench
	dist/test/bench -test.run='^$$' -test.bench='^BenchmarkBudgets' -test.benchtime=1x
ifdef OMARCHY_PATH
	rm -rf dist/test/plugin && mkdir dist/test/plugin && cp -r manifest.json qml bin dist/test/plugin
	test/desktop/within fast dist/test bench -test.run='^$$' -test.bench='^BenchmarkDesktop' -test.benchtime=1x
else
	@echo 'Set OMARCHY_PATH to an Omarchy 4 tree for the figures that need a desktop.'
endif

test-desktop:
ifdef OMARCHY_PATH
	go test ./internal/desktop/omarchy/... ./internal/gate/routes/... ./internal/tools/commands/...
	$(BUILD) -o dist/test/otomo ./cmd/otomo
	CGO_ENABLED=0 go test -c -tags desktop -o dist/test/desktop ./test/desktop
	test/desktop/within vm dist/test desktop -test.v -test.timeout=30m
	test/desktop/mcp/run
	test/voice/run
	go test -tags desktop -timeout 1h ./test/panel
else
	@echo 'Skipped: set OMARCHY_PATH to an Omarchy 4 tree to test on a real desktop.'
endif
