from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from anlam.settings.section import Section


class Price(Section):
    """USD for a million tokens, in batch."""

    input: float = Field(gt=0)
    output: float = Field(gt=0)

    def of(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


KNOWN_PRICES = {
    "gemini-3.5-flash-lite": Price(input=0.15, output=1.25),
    "gemini-3.8-flash": Price(input=0.75, output=3.75),
}


class Offline(Section):
    budget_usd: ClassVar[None] = None
    kind: Literal["offline"] = "offline"
    shard_size: int = Field(default=25_000, gt=0)


class Llm(Section):
    """What every provider has."""

    kind: str
    model: str
    price: Price | None = None
    thinking: Literal["MINIMAL", "LOW", "MEDIUM", "HIGH"] | None = None
    budget_usd: float = Field(default=25.0, ge=0, allow_inf_nan=False)
    extract: bool = True
    shard_size: int = Field(default=25_000, gt=0, le=100_000)  # asked one by one, more would exceed a job's 1 GB
    pilot_size: int = Field(default=300, ge=0, allow_inf_nan=False)
    attempts: int = Field(default=3, gt=0)
    poll_seconds: float = Field(default=60.0, gt=0)
    settle_seconds: float = Field(default=600.0, gt=0)
    max_wait_hours: float = Field(default=100.0, gt=0)  # Vertex may queue a job for 72 hours, then run it for 24

    @model_validator(mode="after")
    def _price_is_known(self) -> Self:
        if not self.price and self.model not in KNOWN_PRICES:
            raise ValueError(f"the price of {self.model} is not known: set price = {{ input = ..., output = ... }}")
        return self

    @property
    def batch_price(self) -> Price:
        return self.price or KNOWN_PRICES[self.model]

    @property
    def thinking_level(self) -> str:
        """The least that the model allows, since thinking is billed as output."""
        return self.thinking or ("MINIMAL" if self.model.endswith("-lite") else "LOW")


class Vertex(Llm):
    kind: Literal["vertex"]
    model: str = "gemini-3.5-flash-lite"
    project: str = Field(min_length=1)
    staging: str = Field(pattern=r"^gs://[^/]+(/.*)?$")
    location: str = Field(default="global", pattern=r"^[a-z0-9-]+$")
    endpoint: str | None = Field(default=None, pattern=r"^https?://")
    storage_endpoint: str | None = Field(default=None, pattern=r"^https?://")

    @property
    def parent(self) -> str:
        return f"projects/{self.project}/locations/{self.location}"


Labeller = Annotated[Offline | Vertex, Field(discriminator="kind")]
