"""What a replay fixes at its first start."""

from msgspec import Struct

from tailsieve.schemas.errors import TailsieveError


class Request(Struct, frozen=True):
    """The options that decide a replay's output. None is an option that was not given."""

    since: str | None
    until: str | None
    output_prefix: str | None
    output_format: str
    no_abstain: bool
    input_format: str
    fields: str  # The values of `--field`, in one order.


class Plan(Struct, frozen=True):
    """For each partition, the first offset to judge and the first not to."""

    name: str
    snapshot: str
    request: Request
    starts: dict[int, int]
    ends: dict[int, int]

    @property
    def size(self) -> int:
        return self.remaining(self.starts)

    def remaining(self, positions: dict[int, int]) -> int:
        return sum(
            max(end - positions.get(partition, self.starts[partition]), 0)
            for partition, end in self.ends.items()
        )

    def check_resumes(self, request: Request, pinned: str | None) -> None:
        """A resumed replay may leave options out, but not change them."""
        flags = (
            "--from",
            "--to",
            "--output-prefix",
            "--output-format",
            "--no-abstain",
            "--input-format",
            "--field",
        )
        pairs = [
            (flag, getattr(self.request, field), getattr(request, field))
            for flag, field in zip(flags, Request.__struct_fields__, strict=True)
        ]
        for flag, stored, given in (*pairs, ("the snapshot", self.snapshot, pinned)):
            if given is not None and given != stored:
                was, now = ("unset" if value in (None, "") else value for value in (stored, given))
                raise TailsieveError(
                    f"The replay {self.name!r} began with {flag} {was}, not {now}. "
                    "Repeat its options to resume it, or choose another --name."
                )
