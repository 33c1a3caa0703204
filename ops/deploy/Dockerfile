# From the repository's root: docker build -f ops/deploy/Dockerfile -t tailsieve .
FROM python:3.11-slim AS install
# "[build]" or "[starter]" makes an image that can also build snapshots.
ARG EXTRAS=""
WORKDIR /src
COPY LICENSE README.md constraints.txt pyproject.toml ./
COPY knowledge knowledge
COPY schemas schemas
COPY worker worker
RUN python -m venv /opt/tailsieve \
    && /opt/tailsieve/bin/pip install --no-cache-dir --constraint constraints.txt ".${EXTRAS}"

# A snapshot with every section, on which the image compiles its kernels.
FROM install AS sample
RUN /opt/tailsieve/bin/pip install --no-cache-dir --constraint constraints.txt ".[starter,graph]" \
    && printf 'subject,relation,object\nAda,knows,Bo\n' > graph.csv \
    && /opt/tailsieve/bin/tailsieve build --starter --graph graph.csv --out /sample \
    && chmod -R a+rX /sample

FROM python:3.11-slim
RUN groupadd --gid 10001 tailsieve \
    && useradd --uid 10001 --gid 10001 --home-dir /var/cache/tailsieve tailsieve \
    && install -d -o 10001 -g 10001 /var/lib/tailsieve /var/cache/tailsieve
COPY --from=install /opt/tailsieve /opt/tailsieve
ENV PATH=/opt/tailsieve/bin:$PATH
ENV XDG_CACHE_HOME=/var/cache/tailsieve
ENV TAILSIEVE_SNAPSHOT=/var/lib/tailsieve/kb
ENV TAILSIEVE_METRICS_HOST=0.0.0.0
ENV TAILSIEVE_METRICS_PORT=9464
USER 10001:10001
WORKDIR /var/lib/tailsieve
RUN --mount=from=sample,source=/sample,target=/sample \
    python -c "from tailsieve.worker.cli.warming import warm; warm('/sample')"
EXPOSE 9464
# On another kind of processor than it was built on, the first start compiles again before the probes open.
HEALTHCHECK --start-period=300s --interval=15s --timeout=10s \
    CMD ["python", "-c", "import os, urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:' + os.environ['TAILSIEVE_METRICS_PORT'] + '/healthz', timeout=5)"]
ENTRYPOINT ["tailsieve"]
CMD ["run"]
