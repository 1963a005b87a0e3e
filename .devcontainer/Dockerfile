FROM rust:1.95-bookworm
RUN apt-get update && apt-get install -y --no-install-recommends python3-venv && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --shell /bin/bash learner
USER learner
ENV TRANSFORMER_STEPS_HOME=/home/learner/tools
COPY --chown=learner . /tmp/source
WORKDIR /tmp/source
RUN bash .devcontainer/steps.sh install && rm -rf target
RUN bash .devcontainer/steps.sh prepare /home/learner/course
WORKDIR /home/learner
