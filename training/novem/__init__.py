"""The recipes of Thornton and Dey: matching vehicles that are seen from opposite sides."""
