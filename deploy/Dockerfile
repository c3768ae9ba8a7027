# From the top of the checkout:  docker build -f deploy/Dockerfile -t yaaggs-omero .
FROM python:3.11-slim AS installed
WORKDIR /opt/source
COPY scripts/create_environment.py scripts/constraints.txt scripts/
RUN pip install --no-cache-dir "py-rattler<1" \
    && RATTLER_CACHE_DIR=/tmp/packages python scripts/create_environment.py /opt/yaaggs-omero \
    && rm -rf /tmp/packages
ENV PATH=/opt/yaaggs-omero/bin:$PATH
COPY pyproject.toml README.md ./
COPY deploy/yaaggs-omero.toml deploy/
COPY qupath_scripts qupath_scripts
COPY yaaggs_omero yaaggs_omero
RUN pip install --no-cache-dir --constraint scripts/constraints.txt ".[omero,dask]" \
    && useradd --uid 10001 --create-home yaaggs \
    && install -d -o yaaggs /var/lib/yaaggs-omero

FROM installed AS tests
RUN pip install --no-cache-dir --constraint scripts/constraints.txt ".[dev]"
COPY scripts scripts
COPY tests tests
USER 10001
ENTRYPOINT ["pytest", "-p", "no:cacheprovider"]
CMD ["tests/omero"]

FROM installed AS daemon
USER 10001
WORKDIR /var/lib/yaaggs-omero
ENV YAAGGS_CACHE=/var/lib/yaaggs-omero/cache
HEALTHCHECK --start-period=2m CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:9464/health')"]
ENTRYPOINT ["yaaggs-omero"]
CMD ["serve", "--config", "/etc/yaaggs-omero/yaaggs-omero.toml"]
