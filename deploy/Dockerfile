# From the repository's root: docker build -f deploy/Dockerfile --target gateway -t askmesh-gateway .
# The targets run from the smallest to the largest, since Docker's older builder builds every stage above
# the one asked for.

# Any glibc image with Python 3.11 or later and its venv module.
ARG BASE=python:3.11-slim


FROM ${BASE} AS base
ENV PATH=/opt/askmesh/bin:$PATH \
    PIP_NO_CACHE_DIR=1 \
    PIP_DISABLE_PIP_VERSION_CHECK=1 \
    XDG_CACHE_HOME=/tmp/cache \
    ASKMESH_HOME=/data \
    ASKMESH_MODELS=/opt/models \
    ASKMESH_HOST=0.0.0.0
# A new volume takes its owner from the folder that it covers.
RUN python3 -m venv /opt/askmesh && install -d -o 10001 -g 10001 /data /feedback
ENTRYPOINT ["askmesh"]


# The other stages copy single files from here, so a change of code reinstalls no library.
FROM base AS source
COPY . /source
RUN pip wheel --no-deps --wheel-dir /dist /source \
    && python -c "import sys, tomllib; print(*tomllib.load(sys.stdin.buffer)['project']['dependencies'], sep='\n')" \
        < /source/pyproject.toml > /dist/requirements.txt


FROM base AS gateway-libraries
COPY deploy/gateway-requirements.txt /opt/build/
RUN pip install -r /opt/build/gateway-requirements.txt

FROM gateway-libraries AS gateway
COPY --from=source /dist/*.whl /opt/build/
RUN pip install --no-deps /opt/build/*.whl
USER 10001:10001
EXPOSE 7700 7800
CMD ["serve", "gateway"]


FROM gateway-libraries AS service-libraries
COPY deploy/service-requirements.txt /opt/build/
RUN pip install -r /opt/build/service-requirements.txt

# The inner services are this one image with three commands, so a machine stores it once.
FROM service-libraries AS service
COPY --from=source /dist/*.whl /opt/build/
# A model's full-size weights are not needed once it is converted, which the second pull proves.
RUN pip install --no-deps /opt/build/*.whl \
    && askmesh models pull \
    && find /opt/models -name model.safetensors -delete \
    && HF_HUB_OFFLINE=1 askmesh models pull \
    && chmod -R a+rX /opt/models \
    && rm -rf /tmp/cache
USER 10001:10001

FROM service AS linker
EXPOSE 7701 7801
CMD ["serve", "linker"]

FROM service AS ranker
EXPOSE 7702 7802
CMD ["serve", "ranker"]

FROM service AS web
EXPOSE 7703 7803
CMD ["serve", "web"]


# Runs `import`, `index`, `train` and every other command.
FROM service-libraries AS toolkit
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
COPY constraints.txt /opt/build/
# Compiling all of these would make the image larger, to save a long command a few seconds.
RUN pip install --no-compile --no-deps --index-url "$TORCH_INDEX" -c /opt/build/constraints.txt torch
COPY --from=source /dist/requirements.txt /opt/build/
RUN pip install --no-compile -r /opt/build/requirements.txt -c /opt/build/constraints.txt
COPY --from=service /opt/models /opt/models
COPY --from=source /dist/*.whl /opt/build/
RUN pip install --no-deps /opt/build/*.whl
USER 10001:10001
CMD ["--help"]


# PyPI's torch brings its own CUDA libraries, so a machine needs only NVIDIA's driver and container toolkit.
FROM service-libraries AS ranker-cuda
COPY constraints.txt /opt/build/
RUN pip install -c /opt/build/constraints.txt torch
COPY --from=source /dist/*.whl /opt/build/
# Pulled again, since `serve web` on a GPU loads the full-size weights that the other images delete.
RUN pip install --no-deps /opt/build/*.whl \
    && askmesh models pull \
    && chmod -R a+rX /opt/models \
    && rm -rf /tmp/cache
# GKE mounts the driver's libraries there, and does not tell the linker.
ENV ASKMESH_DEVICE=cuda LD_LIBRARY_PATH=/usr/local/nvidia/lib64
USER 10001:10001
EXPOSE 7702 7802
CMD ["serve", "ranker"]
