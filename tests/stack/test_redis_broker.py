from django.conf import settings
from kombu import Connection

from testkit.deployment import Site


def transport_options():
    return settings.CELERY_BROKER_TRANSPORT_OPTIONS


def test_a_worker_that_takes_a_job_as_redis_dies_has_room_for_the_next(redis, tmp_path):
    site = Site(tmp_path, redis.for_new_site())
    options = site.call("tests.stack.test_redis_broker:transport_options")
    with Connection(site.settings["REDIS_URL"], transport_options=options) as connection:
        queue = connection.SimpleQueue("jobs")
        queue.channel.basic_qos(prefetch_count=1)
        queue.put(1)
        message = queue.get(timeout=5)
        assert not queue.channel.qos.can_consume()
        redis.stop()
        try:
            message.ack()
        finally:
            redis.start()
        assert queue.channel.qos.can_consume()
