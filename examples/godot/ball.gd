class_name Ball
extends RefCounted

const COURT = Rect2(10, 10, 300, 160)

var position = Vector2(60, 50)
var velocity = Vector2(240, 150)


# Moves on, and says whether it met a wall.
func advance(seconds):
	position += velocity * seconds
	var inside = Vector2(
		clamp(position.x, COURT.position.x, COURT.end.x), clamp(position.y, COURT.position.y, COURT.end.y)
	)
	if inside.x != position.x:
		velocity.x = -velocity.x
	if inside.y != position.y:
		velocity.y = -velocity.y
	var bounced = inside != position
	position = inside
	return bounced
