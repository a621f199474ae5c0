"""The pages and the routes behind them."""

__all__: list[str] = []
