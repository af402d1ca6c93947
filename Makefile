PYTHON ?= python3
BIN := .venv/bin
NODE_BIN := node_modules/.bin
PYTEST := $(BIN)/pytest -q --numprocesses 3 --dist worksteal
BUF := $(NODE_BIN)/buf
PROTOC_ENV := .build/protoc
PEERS_ENV := .build/peers
FINETUNE_ENV := .build/finetune
FUZZ_ENV := .build/fuzz
EXTENSION := sdk-ts/vscode
SCRIPTS := '**/*.{ts,mts,cts,js,mjs,cjs}'
# Where `make proto` writes.
OUT := .
PYTHON_STUBS := sdk-python/src
TS_STUBS := sdk-ts/src/generated
PROTO_IMAGE := tests/release/protos.binpb
WRITE_PROTO_IMAGE := $(BUF) build --exclude-source-info --output $(PROTO_IMAGE)

.PHONY: install sdk-ts vsix demo test test-long lint format proto check-proto lock bench bench-recall \
	bench-facts bench-year bench-upkeep bench-prefix bench-stream bench-hook bench-console \
	bench-scale bench-soak bench-kills bench-refusals fuzz finetune clean \
	docs check-docs check-breaking add-names rewrite-baselines

install: .venv/installed

.venv/installed: pyproject.toml requirements/dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements/dev.txt uv
	$(BIN)/uv pip install --quiet --python .venv --compile-bytecode -r requirements/dev.txt -e .
	touch $@

$(BUF): package-lock.json
	npm ci --silent --no-audit --no-fund
	touch $@

sdk-ts: sdk-ts/dist/index.js

sdk-ts/dist/index.js: $(BUF) sdk-ts/tsconfig.json $(shell find sdk-ts/src -name '*.ts')
	npm run --silent build --workspace sdk-ts

$(EXTENSION)/node_modules/.package-lock.json: $(EXTENSION)/package-lock.json
	cd $(EXTENSION) && npm ci --silent --no-audit --no-fund
	touch $@

vsix: sdk-ts $(EXTENSION)/node_modules/.package-lock.json
	cd $(EXTENSION) && npm run --silent package

# An environment of its own, for what does not fit in Cofio's.
.build/%/installed: requirements/%.txt | install
	$(BIN)/uv venv --quiet --clear --python .venv $(@D)
	$(BIN)/uv pip install --quiet --python $(@D) -r $<
	touch $@

$(FINETUNE_ENV)/installed: requirements/finetune.txt pyproject.toml | install
	$(BIN)/uv venv --quiet --clear --seed --python .venv $(@D)
	$(@D)/bin/pip install --quiet -r $< -e .
	touch $@

finetune: $(FINETUNE_ENV)/installed
	$(FINETUNE_ENV)/bin/python examples/finetune.py

demo: install
	$(BIN)/python examples/demo.py

test: install sdk-ts
	$(PYTEST) -m "not long"

test-long: install vsix .build/datasets/installed
	$(PYTEST) -m long

# Building the TypeScript SDK is its type check.
lint: install check-proto check-breaking check-docs sdk-ts $(EXTENSION)/node_modules/.package-lock.json
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BUF) lint
	$(BUF) format --diff --exit-code
	$(NODE_BIN)/tsc --project scripts
	$(NODE_BIN)/tsc --project examples --noEmit
	$(NODE_BIN)/eslint --max-warnings 0
	$(NODE_BIN)/prettier --check --log-level warn $(SCRIPTS) '!$(TS_STUBS)'
	cd $(EXTENSION) && npm run --silent check

format: install $(BUF)
	$(BIN)/ruff check --fix-only --quiet
	$(BIN)/ruff format --quiet
	$(BUF) format --write
	$(NODE_BIN)/prettier --write --log-level warn $(SCRIPTS) '!$(TS_STUBS)'

proto: STUBS = $(OUT)/$(PYTHON_STUBS)
proto: $(PROTOC_ENV)/installed $(BUF)
	rm -rf $(STUBS)/cofio/v1
	mkdir -p $(STUBS)/cofio/v1
	PATH="$(CURDIR)/$(PROTOC_ENV)/bin:$$PATH" python -m grpc_tools.protoc -Iproto \
		--python_out=$(STUBS) --grpc_python_out=$(STUBS) --mypy_out=quiet:$(STUBS) \
		proto/cofio/v1/*.proto
	touch $(STUBS)/cofio/v1/__init__.py
	$(BUF) generate --output $(OUT)

check-proto: $(PROTOC_ENV)/installed $(BUF)
	$(MAKE) --silent proto OUT=.build/stubs
	for stubs in $(PYTHON_STUBS)/cofio/v1 $(TS_STUBS); do \
		diff -r -x __pycache__ .build/stubs/$$stubs $$stubs \
			|| { echo "The stubs are stale: run 'make proto'."; exit 1; }; \
	done

docs: install $(BUF)
	$(BIN)/python -m scripts.reference docs/reference

check-docs: install $(BUF)
	rm -rf .build/reference
	$(BIN)/python -m scripts.reference .build/reference
	diff -r .build/reference docs/reference \
		|| { echo "docs/reference is stale: run 'make docs'."; exit 1; }

check-breaking: $(BUF)
	$(BUF) breaking --against $(PROTO_IMAGE) \
		|| { echo "This would break users' programs. Put it back, and add the new beside it."; exit 1; }

# Adds what is new to the snapshot of public names and to the protos' image. It refuses a break.
add-names: install sdk-ts check-breaking
	$(BIN)/python -m scripts.names
	$(WRITE_PROTO_IMAGE)

# Forgets what earlier releases promised: their protos, names and samples of today's formats.
rewrite-baselines: install sdk-ts
	$(BIN)/python -m scripts.names --rewrite
	$(BIN)/python -m tests.release.make_stores --rewrite
	$(WRITE_PROTO_IMAGE)

lock:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --all-extras --group dev -o requirements/dev.txt

bench-recall: install
	$(BIN)/python -m tests.bench.quality $(DATA) $(ARGS)

bench-facts: install
	$(BIN)/python -m tests.bench.pairs $(DATA)

bench-year: install
	$(BIN)/python -m tests.bench.year $(ARGS)

bench-upkeep: install
	$(BIN)/python -m tests.bench.upkeep $(ARGS)

bench-prefix: install
	$(BIN)/python -m tests.bench.prefix

bench-stream: install
	$(BIN)/python -m tests.bench.stream $(ARGS)

bench-hook: install
	$(BIN)/python -m tests.bench.hook $(ARGS)

bench-console: install
	$(BIN)/python -m tests.bench.console $(ARGS)

bench-scale: install
	$(BIN)/python -m tests.bench.scale $(DATA) $(ARGS)

bench-soak: install
	$(BIN)/python -m tests.bench.soak $(ARGS)

bench-kills: install
	$(BIN)/python -m tests.bench.kills $(ARGS)

bench-refusals: install
	$(BIN)/python -m tests.bench.refusals

fuzz: $(FUZZ_ENV)/installed
	$(FUZZ_ENV)/bin/python -m tests.fuzz.crashes $(ARGS)
	$(FUZZ_ENV)/bin/python -m tests.fuzz.growth $(ARGS)

bench: $(PEERS_ENV)/installed
	$(BIN)/python -m tests.bench.speed $(DATA) --peers $(PEERS_ENV)/bin/python $(ARGS)

clean:
	rm -rf .venv .build node_modules dist sdk-ts/dist $(EXTENSION)/dist $(EXTENSION)/node_modules
