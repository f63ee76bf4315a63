apiVersion: v1
kind: ConfigMap
metadata:
  name: catalogue-nginx
  namespace: shop
data:
  default.conf: |
    server {
      listen 8080;
      include fastcgi_params;
      fastcgi_param SCRIPT_FILENAME /var/www/html/index.php;

      location = /alive {
        include fastcgi_params;
        fastcgi_param SCRIPT_NAME /ping;
        fastcgi_param SCRIPT_FILENAME /ping;
        fastcgi_pass 127.0.0.1:9001;
      }

      location / {
        fastcgi_pass 127.0.0.1:9000;
      }
    }
