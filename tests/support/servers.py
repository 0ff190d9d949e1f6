"""The servers that tests share: containers where a Docker engine answers, local processes where none does."""

import subprocess
import uuid
from contextlib import contextmanager
from functools import cache
from shutil import which

import sqlalchemy as sa

from deploy.local.kafka import Kafka
from deploy.local.postgres import Postgres
from deploy.local.redis import Redis


@cache
def docker_answers():
    return bool(which("docker")) and subprocess.run(["docker", "info"], capture_output=True).returncode == 0


@contextmanager
def kafka_server():
    if not docker_answers():
        with Kafka() as server:
            yield server.address
        return
    from testcontainers.community.kafka import KafkaContainer

    container = KafkaContainer().with_kraft()
    container.with_env("KAFKA_AUTO_CREATE_TOPICS_ENABLE", "false")
    container.with_env("KAFKA_GROUP_MIN_SESSION_TIMEOUT_MS", "1000")
    container.with_env("KAFKA_LOG_CLEANER_BACKOFF_MS", "500")
    with container:
        yield container.get_bootstrap_server()


@contextmanager
def redis_server():
    if not docker_answers():
        with Redis() as server:
            yield server.url
        return
    from testcontainers.community.redis import RedisContainer

    with RedisContainer("redis:7") as container:
        yield f"redis://{container.get_container_host_ip()}:{container.get_exposed_port(6379)}/0"


@contextmanager
def postgres_server():
    if not docker_answers():
        with Postgres() as server:
            yield server.url
        return
    from testcontainers.community.postgres import PostgresContainer

    with PostgresContainer("postgres:16", driver="psycopg") as container:
        yield container.get_connection_url()


@contextmanager
def fresh_database(server_url):
    name = f"test_{uuid.uuid4().hex}"
    engine = sa.create_engine(server_url, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        yield engine.url.set(database=name).render_as_string(hide_password=False)
        connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
