"""Files in S3, or in a store that speaks its protocol."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore import exceptions
from botocore.config import Config
from django.core.files import File
from storages.backends.s3 import S3Storage

from crowdscribe.apps.jobs.outages import StorageUnreachable

BYTES_IN_MEMORY = 16 * 1024**2
CLIENT = Config(
    connect_timeout=5,
    read_timeout=30,
    retries={"mode": "standard", "total_max_attempts": 3},
    # Other makers' stores lack the newer checksums.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)


class BucketStorage(S3Storage):  # type: ignore[misc]
    """It fails as a disk does, with an OSError, and says when trying again may help."""

    def __init__(self, **options: Any) -> None:
        transfer = TransferConfig(use_threads=False)
        super().__init__(client_config=CLIENT, transfer_config=transfer, **options)

    def _open(self, name: str, mode: str = "rb") -> "File[bytes]":
        # Fetched whole and now: a failure inside a decoder's read would pass for bad audio.
        copy = tempfile.SpooledTemporaryFile(BYTES_IN_MEMORY)  # noqa: SIM115
        with self._plain_errors(name):
            body = self.bucket.Object(self._normalize_name(name)).get()["Body"]
            for chunk in body.iter_chunks(1024**2):
                copy.write(chunk)
        copy.seek(0)
        return File(copy, name)

    def _save(self, name: str, content: "File[bytes]") -> str:
        with self._plain_errors(name):
            return str(super()._save(name, content))

    def exists(self, name: str) -> bool:
        with self._plain_errors(name):
            return bool(super().exists(name))

    def delete(self, name: str) -> None:
        with self._plain_errors(name):
            super().delete(name)

    def listdir(self, name: str) -> tuple[list[str], list[str]]:
        with self._plain_errors(name):
            folders, files = super().listdir(name)
        return folders, files

    @contextmanager
    def _plain_errors(self, name: str) -> Iterator[None]:
        place = f"the bucket {self.bucket_name}"
        try:
            yield
        except exceptions.ClientError as error:
            if error.response["Error"].get("Code") == "NoSuchKey":
                raise FileNotFoundError(f"{place} has no file {name}") from error
            status = error.response["ResponseMetadata"]["HTTPStatusCode"]
            kind = StorageUnreachable if status >= 500 or status == 429 else OSError
            raise kind(f"{place}: {error}") from error
        except (
            exceptions.ConnectionError,
            exceptions.HTTPClientError,
            exceptions.IncompleteReadError,
        ) as error:
            raise StorageUnreachable(f"{place} cannot be reached: {error}") from error
        except (exceptions.BotoCoreError, Boto3Error) as error:
            raise OSError(f"{place}: {error}") from error
