FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 CROWDSCRIBE_DATA_DIR=/data NUMBA_CACHE_DIR=/data/compiled \
    HF_HOME=/data/hub

WORKDIR /source
ARG TORCH=cpu
ARG TORCH_INDEX
COPY requirements/run.lock requirements/install-torch ./
RUN pip install --no-deps --require-hashes --requirement run.lock && ./install-torch python "$TORCH"
COPY pyproject.toml README.md ./
COPY crowdscribe crowdscribe
RUN pip install --no-deps . \
    && useradd --uid 10001 --create-home crowdscribe \
    && install -d -o crowdscribe -m 700 /data /data/files /data/hub

USER 10001
WORKDIR /data
EXPOSE 8000
CMD ["crowdscribe", "web", "--host", "0.0.0.0"]
