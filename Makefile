PYTHON ?= python3
C_SOURCES := $(shell find csrc -name '*.[ch]')
PYTHON_SOURCES := $(shell find python -type f ! -name '*.pyc' ! -name '*.so' ! -path '*.egg-info/*')
BUILD_FILES := pyproject.toml setup.py

.PHONY: demo quick test lint benchmark clean

demo: .venv-demo/installed
	.venv-demo/bin/humanoid-retarget demo -o demo

quick: .venv-quick/installed
	.venv-quick/bin/python -m pytest -q -m 'not external' $(PYTEST_FLAGS)

test: .venv-test/installed
	.venv-test/bin/python -m pytest --numprocesses auto --maxprocesses 8 --dist worksteal $(PYTEST_FLAGS)

lint: .venv-test/installed
	.ci/lint .venv-test/bin

benchmark: .venv-benchmark/installed
	.venv-benchmark/bin/python -m benchmarks $(AREAS)

clean:
	rm -rf .venv-* build dist demo python/*.egg-info python/humanoid_retarget/*.so

.PRECIOUS: .venv-%/bin/pip
.venv-%/bin/pip:
	$(PYTHON) -m venv .venv-$*

.venv-demo/installed: $(BUILD_FILES) $(C_SOURCES) $(PYTHON_SOURCES) | .venv-demo/bin/pip
	.venv-demo/bin/pip install --quiet .
	touch $@

.venv-quick/installed: $(BUILD_FILES) $(C_SOURCES) tests/requirements-quick.txt | .venv-quick/bin/pip
	.venv-quick/bin/pip install --quiet --editable . -r tests/requirements-quick.txt
	touch $@

.venv-test/installed: $(BUILD_FILES) $(C_SOURCES) $(wildcard tests/requirements*.txt) | .venv-test/bin/pip
	.venv-test/bin/pip install --quiet --editable '.[dask,fbx,meshopt,robots,viz]' -r tests/requirements.txt
	touch $@

.venv-benchmark/installed: $(BUILD_FILES) $(C_SOURCES) $(PYTHON_SOURCES) benchmarks/requirements.txt | .venv-benchmark/bin/pip
	.venv-benchmark/bin/pip install --quiet '.[fbx,robots]' -r benchmarks/requirements.txt
	touch $@
