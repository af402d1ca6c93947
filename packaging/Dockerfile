# From the top of the repository: docker build -f packaging/Dockerfile -t cofio .

FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/cofio \
    && /opt/cofio/bin/pip install --no-cache-dir --constraint requirements/dev.txt '.[s3]'

FROM python:3.11-slim
# git names the project of a folder. tini passes on a stop that comes while the daemon is still
# loading, which process 1 would ignore.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home cofio \
    && install -d -o cofio -g cofio -m 0700 /data
COPY --from=build /opt/cofio /opt/cofio
# The model is fetched at the first start, and kept beside the memories.
ENV PATH=/opt/cofio/bin:$PATH COFIO_HOME=/data HF_HOME=/data/huggingface
USER 1000:1000
WORKDIR /data
VOLUME /data
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s CMD ["cofio", "status"]
ENTRYPOINT ["tini", "--", "cofio"]
CMD ["serve"]
