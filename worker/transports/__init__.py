"""Where records come from and events go. `interface` states what every transport must do."""
