# The example ranker as an image: docker build -t example-ranker examples
ARG BASE=askmesh-ranker
FROM ${BASE}
COPY ranker.py /opt/
ENTRYPOINT ["python", "/opt/ranker.py"]
