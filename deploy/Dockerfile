# From the project's root: docker build -f deploy/Dockerfile -t fuzzy-islands:0.1.0 .
FROM python:3.11.13-slim-bookworm

RUN useradd --uid 1000 --create-home islands && install -d -o islands /opt/islands /runs
# A number, since Kubernetes cannot tell from a name that the user is not root.
USER 1000
WORKDIR /opt/islands
ENV PATH=/opt/islands/venv/bin:$PATH
ENV RAY_USAGE_STATS_ENABLED=0

COPY --chown=1000 . source
RUN python -m venv venv \
 && venv/bin/pip wheel --quiet --no-cache-dir --no-deps --wheel-dir dist ./source \
 && venv/bin/pip install --quiet --no-cache-dir --constraint source/deploy/constraints.txt "$(echo dist/*.whl)[cloud]"
RUN python source/deploy/compile_kernels.py && rm -r source dist

CMD ["islands", "--help"]
